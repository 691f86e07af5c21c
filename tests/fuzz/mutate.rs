//! Seeded changes to bytes and to JSON, and the loop that tries them.

use fastrand::Rng;
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

const FRAGMENTS: &str = "<|>|</|<p>|</p>|<table class=\"infobox\">|</table>|<tr>|<th>|<td>|</td>|<sup>|<h2>|<br>|<!--|&|&#|&amp;|\
    &#x1F642;|&#32;|[|]|[1]|](|(|)|*|**|`|```|#|> |- |1. |\"|“|”|'s|’|.|. |,|;|:|?|!|…|–|—|%|$|@|://|\\| |  |\n|\n\n|\r\n|\t|\u{0}|\
    \u{a0}|\u{ad}|\u{1b}[|\u{200b}|\u{2028}|\u{feff}|\u{301}|é|İ|ß|ǅ|ﬁ|²|½|٣|東|🙂| and | but | who |, which | not | He | She | It |\
    The | was | in | of |Mr. |U.S. |May |1867|1,000.5|3rd|99999999999999999999| km| million";

/// Runs `case` for `count` seeds, or on new ones for `DUBITO_FUZZ_SECONDS`. `DUBITO_FUZZ_SEED` is the first.
pub fn fuzz(count: u64, case: impl Fn(&mut Rng)) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let end = setting("DUBITO_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let first = setting("DUBITO_FUZZ_SEED").unwrap_or(0);
    let seeds: Vec<(u64, bool)> = (first..)
        .take_while(|seed| end.map_or(seed - first < count, |end| Instant::now() < end))
        .map(|seed| (seed, catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed)))).is_ok()))
        .collect();
    let failed: Vec<u64> = seeds.iter().filter(|(_, passed)| !passed).map(|(seed, _)| *seed).collect();
    println!("{} cases", seeds.len());
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

pub fn bytes(random: &mut Rng, bytes: &mut Vec<u8>) {
    let fragments: Vec<&str> = FRAGMENTS.split('|').collect();
    for _ in 0..1 << random.usize(..5) {
        let start = random.usize(..=bytes.len());
        let range = start..bytes.len().min(start + (1 << random.usize(..7)));
        let fragment = fragments[random.usize(..fragments.len())];
        let (replaced, new) = match random.usize(..20) {
            0 => (start..bytes.len(), Vec::new()),
            1 => (start..start, fragment.repeat(random.usize(..300)).into()),
            2 => (start..bytes.len().min(start + 1), vec![random.u8(..)]),
            3..=5 => (range, Vec::new()),
            6..=7 => (start..start, bytes[range].to_vec()),
            8..=11 => (range, fragment.into()),
            _ => (start..start, fragment.into()),
        };
        bytes.splice(replaced, new);
    }
}

pub fn text(random: &mut Rng, text: &str) -> String {
    let mut changed = text.as_bytes().to_vec();
    bytes(random, &mut changed);
    String::from_utf8_lossy(&changed).into()
}

/// Changes one value, mostly to another of its type, so that the change gets past the JSON parser.
pub fn json(random: &mut Rng, value: &mut Value) {
    let odd = [json!(null), json!(true), json!(-1), json!(1e39), json!(""), json!([]), json!({})];
    match value {
        _ if random.usize(..40) == 0 => *value = odd[random.usize(..odd.len())].clone(),
        Value::Array(items) if !items.is_empty() => match (random.usize(..items.len()), random.usize(..12)) {
            (at, 0) => drop(items.remove(at)),
            (at, 1) => items.push(items[at].clone()),
            (at, _) => json(random, &mut items[at]),
        },
        Value::Object(fields) if !fields.is_empty() => {
            let name = fields.keys().nth(random.usize(..fields.len())).unwrap().clone();
            match random.usize(..12) {
                0 => drop(fields.remove(&name)),
                _ => json(random, &mut fields[&name]),
            }
        }
        Value::String(written) => *written = text(random, written),
        Value::Bool(flag) => *flag ^= true,
        _ => {
            let old = value.as_u64().unwrap_or(1);
            let numbers = [
                0,
                1,
                3,
                old / 2,
                old.saturating_sub(1),
                old.saturating_add(1),
                old.saturating_mul(2),
                u32::MAX.into(),
                u64::MAX,
            ];
            *value = json!(numbers[random.usize(..numbers.len())]);
        }
    }
}
