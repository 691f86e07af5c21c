//! What surrounds the extractor. Its marks are scripted here, and the contract tests use the real ones.

use dubito::error::Result;
use dubito::facts::{Extractor, Fact, Marks, extract, plain_name, wikitext};
use dubito::text::{Span, offset};
use futures::executor::block_on;
use std::cell::RefCell;

/// A token is a word. `marks` gives its logit as a whole value.
struct Scripted<F> {
    marks: F,
    asked: RefCell<Vec<String>>,
}

impl<F: Fn(&str) -> f32> Extractor for Scripted<F> {
    async fn mark(&self, text: &str, questions: &[String]) -> Result<Vec<Vec<Marks>>> {
        self.asked.borrow_mut().extend_from_slice(questions);
        let mark = |word: &str| {
            let (at, logit) = (offset(text, word), (self.marks)(word));
            Marks { span: at..at + word.len(), start: logit, end: logit, inside: logit }
        };
        Ok(questions.iter().map(|_| text.split_whitespace().map(mark).collect()).collect())
    }

    fn count_tokens(&self, text: &str) -> usize {
        text.split_whitespace().count()
    }
}

#[test]
fn a_property_may_be_spelt_in_any_way() {
    for spelling in ["birth_date", "birthDate", "Birth date:", " BIRTH-DATE ", "Birth date(s)"] {
        assert_eq!(plain_name(spelling), "birth date");
    }
}

#[test]
fn the_definition_tells_which_properties_to_ask_for() {
    for (text, asked, not_asked) in [
        ("Ada Brandt (born 1950) is a Finnish chemist.", "fields", "director"),
        ("Ivo Maresh is a Czech film director.", "birth date", "starring"),
        ("Harrow Lane\n\nHarrow Lane is a 2011 war film directed by Ivo Maresh.", "starring", "combatants"),
        ("Keld is a town in the state of Orla.", "population", "birth date"),
        ("The 1950 Orla election was a general election.", "winner", "rank"),
        ("Orla Motors is a car company.", "headquarters", "manufacturer"),
        ("Zorbing, in short.", "type", "birth date"),
    ] {
        let extractor = Scripted { marks: |_: &str| -9.0, asked: RefCell::default() };
        assert!(block_on(extract(&extractor, text, Some("X"), None)).unwrap().is_empty());
        let has = |name: &str| extractor.asked.borrow().contains(&format!("What is the {name} of X?"));
        assert!(has(asked) && !has(not_asked), "{text}: {:?}", extractor.asked.borrow());
    }
}

#[test]
fn values_slice_any_text_and_never_overlap() {
    let pieces =
        ["Ada", "é", "🙂", "東京", "(", ")", ",", ". ", " ", " ", "\n\n", "1902–1988", "\"", "U.S.", "-4", "$5"];
    let random = RefCell::new(fastrand::Rng::with_seed(3));
    let extractor = Scripted { marks: |_: &str| random.borrow_mut().f32() * 12.0 - 9.0, asked: RefCell::default() };
    let mut count = 0;
    for length in (0..3000).step_by(17) {
        let text: String = (0..length).map(|_| pieces[random.borrow_mut().usize(..pieces.len())]).collect();
        let (units, mut reached): (Vec<u16>, _) = (text.encode_utf16().collect(), 0);
        for Fact { value, span, .. } in block_on(extract(&extractor, &text, None, Some(&["a".into()]))).unwrap() {
            assert_eq!(String::from_utf16(&units[span.start..span.end]).unwrap(), value);
            assert!(span.start >= reached && value.contains(char::is_alphanumeric), "{value:?}");
            (reached, count) = (span.end, count + 1);
        }
    }
    assert!(count > 100);
}

#[test]
fn wikitext_holds_no_markup_but_its_own() {
    let fact = |property: &str, value: &str| Fact {
        property: property.into(),
        value: value.into(),
        span: Span { start: 0, end: 0 },
        confidence: 1.0,
    };
    let facts = [fact("name", "O'Hara"), fact("a|b", "}} [[x]] <b>\n''y'' ~~~~"), fact("a|b", "* k=v")];
    assert_eq!(
        wikitext(&facts),
        "{{Infobox\n| title = O'Hara\n| label1 = A&#124;b\n| data1 = &#125;&#125; &#91;&#91;x&#93;&#93; &#60;b&#62; \
        &#39;&#39;y&#39;&#39; &#126;&#126;&#126;&#126;<br />&#42; k&#61;v\n}}"
    );
}
