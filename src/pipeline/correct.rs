//! Stage 5: which words of a refuted claim are wrong, and what the evidence says in their place.
//!
//! A detail of the claim is swapped for one of the same kind from the evidence. The likeliest swaps go to the verifier.

use super::{Reader, Sentence};
use crate::error::Result;
use crate::text::{Detail, Kind, Token, details, fine_tokens, is_negation, terms, without_qualifier};
use std::collections::HashSet;
use std::ops::Range;

/// Each costs a pass of the verifier.
const MOST_TRIES: usize = 4;
const SUPPORTED_FROM: f32 = 0.7;
/// Swaps that fit the evidence within this of each other are equally likely.
const TIE: f32 = 0.2;
/// Words on each side of a detail that tell what it is a detail of.
const REACH: usize = 4;
/// After these, many values would make the claim true.
const BOUNDS: &str = "after before by over than under";

#[derive(Clone, Debug, PartialEq)]
pub struct Swap {
    /// Bytes of the claim.
    pub wrong: Range<usize>,
    /// A quotation from the evidence.
    pub right: String,
    /// The sentence that it quotes.
    pub source: Sentence,
}

impl Swap {
    fn apply(&self, claim: &str) -> String {
        format!("{}{}{}", &claim[..self.wrong.start], self.right, &claim[self.wrong.end..])
    }
}

/// Nothing, if the verifier supports no swap, or several alike, as with a list of which any item would do.
pub async fn correct(reader: &impl Reader, claim: &str, evidence: &[Sentence]) -> Result<Option<Swap>> {
    let mut supported: Option<(f32, f32, Swap)> = None;
    for (fit, swap) in swaps(claim, evidence).into_iter().take(MOST_TRIES) {
        if supported.as_ref().is_some_and(|(best_fit, ..)| best_fit - fit > TIE) {
            break;
        }
        let corrected = swap.apply(claim);
        if reader.admit(&corrected).is_err() {
            continue;
        }
        let score = reader.read(&corrected, std::slice::from_ref(&swap.source)).await?.scores.supported;
        match &supported {
            _ if score < SUPPORTED_FROM => {}
            Some((.., best)) if best.right.contains(&swap.right) => {}
            Some((.., best)) if swap.right.contains(&best.right) => supported = Some((fit, score, swap)),
            Some((_, best, _)) if (score - best).abs() < 0.1 => return Ok(None),
            Some((_, best, _)) if score < *best => {}
            _ => supported = Some((fit, score, swap)),
        }
    }
    Ok(supported.map(|(.., swap)| swap))
}

/// The likeliest first.
fn swaps(claim: &str, evidence: &[Sentence]) -> Vec<(f32, Swap)> {
    let claimed = fine_tokens(claim);
    if claimed.iter().any(|token| is_negation(&token.lower())) {
        return Vec::new();
    }
    let in_claim: HashSet<String> = terms(claim).collect();
    let in_evidence: HashSet<String> = evidence.iter().flat_map(|sentence| terms(&sentence.text)).collect();
    let titles: Vec<Vec<String>> = evidence.iter().map(|s| terms(without_qualifier(&s.page.title)).collect()).collect();
    let is_open = |detail: &Detail| {
        let own: Vec<String> = terms(&claim[detail.span.clone()]).collect();
        let is_subject = titles.iter().any(|title| !own.is_empty() && own.iter().all(|term| title.contains(term)));
        let is_bound = !matches!(detail.kind, Kind::Name | Kind::Nationality | Kind::Word)
            && claimed[..detail.tokens.start].last().is_some_and(|before| before.is(BOUNDS));
        !is_subject && !is_bound
    };

    let open: Vec<Detail> = details(&claimed).into_iter().filter(is_open).collect();
    let mut found = Vec::new();
    for (place, source @ Sentence { text, .. }) in evidence.iter().enumerate() {
        let told = fine_tokens(text);
        for right in details(&told) {
            for wrong in &open {
                let Some((wrong_span, right_span)) = differing(claim, wrong, text, &right) else { continue };
                let is_unknown = terms(&claim[wrong_span.clone()]).any(|term| !in_evidence.contains(&term));
                let is_new = terms(&text[right_span.clone()]).any(|term| !in_claim.contains(&term));
                let company = company(&claimed, &wrong.tokens, &told, &right.tokens);
                let is_plausible = match wrong.kind {
                    Kind::Word => is_unknown && is_new && company >= 1.0,
                    Kind::Name | Kind::Nationality => is_new && (is_unknown || company >= 1.0),
                    _ => true,
                };
                if !is_plausible {
                    continue;
                }
                let is_unlike = claim[wrong_span.clone()].contains(' ') != text[right_span.clone()].contains(' ');
                let doubts =
                    0.3 * f32::from(is_unlike) + f32::from(!is_new) + 2.0 * f32::from(wrong.kind == Kind::Word);
                let fit = 2.5 * f32::from(is_unknown) + company - doubts - 0.3 * place as f32;
                let swap = Swap { wrong: wrong_span, right: text[right_span].to_owned(), source: source.clone() };
                found.push((fit, swap));
            }
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = HashSet::new();
    found.retain(|(_, swap)| seen.insert(swap.apply(claim)));
    found
}

/// The smallest parts in which two details of one kind differ.
fn differing(claim: &str, wrong: &Detail, text: &str, right: &Detail) -> Option<(Range<usize>, Range<usize>)> {
    let differs = |(a, b): &(Range<usize>, Range<usize>)| !claim[a.clone()].eq_ignore_ascii_case(&text[b.clone()]);
    let whole = (wrong.span.clone(), right.span.clone());
    let parts = match (&wrong.kind, &right.kind) {
        (Kind::Date(claimed), Kind::Date(told)) => {
            let pairs = claimed.iter().zip(told).filter_map(|(a, b)| Some((a.clone()?, b.clone())));
            let pairs: Vec<_> = pairs.map(|(a, b)| Some((a, b?))).collect::<Option<_>>()?;
            match &pairs.iter().filter(|pair| differs(pair)).collect::<Vec<_>>()[..] {
                [] => return None,
                [only] => (*only).clone(),
                _ => (whole.0, pairs.iter().map(|(_, b)| b.start).min()?..pairs.iter().map(|(_, b)| b.end).max()?),
            }
        }
        (Kind::Amount(Some(a)), Kind::Amount(Some(b))) if claim[a.clone()].get(..1) != text[b.clone()].get(..1) => {
            (whole.0.start..a.end, whole.1.start..b.end)
        }
        (Kind::Amount(a), Kind::Amount(b)) if a.is_some() == b.is_some() => whole,
        (a, b) if a == b => whole,
        _ => return None,
    };
    differs(&parts).then_some(parts)
}

/// How much the words around two details agree. Nearer words count for more.
fn company(one: &[Token], at_one: &Range<usize>, other: &[Token], at_other: &Range<usize>) -> f32 {
    let around = |tokens: &[Token], at: &Range<usize>| {
        let sides =
            [tokens[..at.start].iter().rev().take(REACH).collect(), tokens[at.end..].iter().take(REACH).collect()];
        sides.map(|side: Vec<&Token>| {
            side.iter().map(|token| (token.lower(), terms(token.core).next())).collect::<Vec<_>>()
        })
    };
    let (ones, others, mut sum) = (around(one, at_one), around(other, at_other), 0.0);
    for (side, words) in ones.iter().enumerate() {
        // "directed by" tells far more than "by".
        let touching = words.iter().zip(&others[side]).take(2).take_while(|(a, b)| a.0 == b.0).count();
        sum += [0.0, 0.5, 1.5][touching];
        for (distance, term) in words.iter().enumerate().filter_map(|(at, (_, term))| Some((at, term.as_ref()?))) {
            let nearest =
                |words: &Vec<(String, Option<String>)>| words.iter().position(|(_, t)| t.as_ref() == Some(term));
            let weigh = |found: Option<usize>, weight: f32| {
                found.map_or(0.0, |at| weight / (1.0 + 0.25 * (at + distance) as f32))
            };
            sum += weigh(nearest(&others[side]), 1.2).max(weigh(nearest(&others[1 - side]), 0.6));
        }
    }
    sum
}
