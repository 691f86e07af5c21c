//! How the stages fit together. Each sentence says how the models are to read it, so no weights are involved.

use dubito::checker::{Checker, Outcome, Query, Source, Text, index_pages};
use dubito::error::{ErrorKind, Result};
use dubito::pipeline::{
    Calibration, Judgement, Reader, Reading, Scores, SecondCalibration, Sentence, Verdict, Weights,
};
use futures::executor::block_on;

struct Scripted(Calibration);

/// The mean of the readings' logarithms, each with its share.
fn weights(judged: f32, all: f32, second: f32) -> Weights {
    let diagonal = |share: f32| [[share, 0.0, 0.0], [0.0, share, 0.0], [0.0, 0.0, share]];
    Weights { judged: diagonal(judged), all: diagonal(all), second: diagonal(second), ..Weights::default() }
}

fn fast() -> Scripted {
    Scripted(Calibration {
        weights: weights(0.3, 0.7, 0.0),
        dubious_from: 0.9,
        short_dubious_from: 0.89,
        corrected_dubious_from: 0.8,
        given_odds: 0.5,
        second: None,
    })
}

impl Reader for Scripted {
    fn admit(&self, _claim: &str) -> Result<()> {
        Ok(())
    }

    /// A sentence holds its own rank as a number.
    async fn relevance(&self, _claim: &str, sentences: &[Sentence]) -> Result<Vec<f32>> {
        let rank = |sentence: &Sentence| sentence.text.split([' ', '.']).find_map(|word| word.parse::<u8>().ok());
        Ok(sentences.iter().map(|sentence| 1.0 / f32::from(rank(sentence).unwrap())).collect())
    }

    /// The last sentence that "supports" or "refutes" decides. One that "links" counts only after one that "leads".
    async fn read(&self, _claim: &str, evidence: &[Sentence]) -> Result<Reading> {
        let says = |sentence: &Sentence, word: &str| sentence.text.contains(word);
        let is_led = evidence.iter().any(|sentence| says(sentence, "leads"));
        let decides = |s: &&Sentence| (says(s, "supports") || says(s, "refutes")) && (is_led || !says(s, "links"));
        let last = evidence.iter().rfind(decides);
        let supported = f32::from(last.is_some_and(|sentence| says(sentence, "supports")));
        let sufficiency = f32::from(last.is_some());
        let scores = Scores::from_logits([supported, sufficiency - supported, 1.0 - sufficiency].map(|is| 5.0 * is));
        Ok(Reading { scores, sufficiency })
    }

    /// It supports everything.
    async fn read_again(&self, _claim: &str, _evidence: &[Sentence]) -> Result<Reading> {
        Ok(Reading { scores: Scores::from_logits([5.0, 0.0, 0.0]), sufficiency: 1.0 })
    }

    fn calibration(&self) -> &Calibration {
        &self.0
    }
}

fn texts(pages: &[(&str, &str)]) -> Vec<Text> {
    pages.iter().map(|&(title, text)| Text { title: Some(title.into()), text: text.into(), url: None }).collect()
}

fn verify_with(reader: Scripted, claim: &str, pages: &[(&str, &str)]) -> Result<Outcome> {
    let checker = Checker::new(reader, Source::Pages(index_pages(&texts(pages))?));
    block_on(checker.verify(Query { claim: claim.into(), explain: true, ..Query::default() }))
}

fn verify(claim: &str, page: &str) -> Result<Outcome> {
    verify_with(fast(), claim, &[("Ada", page)])
}

fn quoted(outcome: &Outcome) -> Vec<&str> {
    outcome.evidence.iter().map(|evidence| evidence.text.as_str()).collect()
}

#[test]
fn the_judge_stops_at_the_first_prefix_that_suffices() {
    let outcome = verify("Ada sings", "Line 3. Line 2 refutes. Line 1. Line 4.").unwrap();
    assert_eq!(quoted(&outcome), ["Line 1.", "Line 2 refutes."]);
    assert_eq!((outcome.verdict, outcome.dubious), (Verdict::Refuted, true));
}

#[test]
fn five_sentences_stay_when_none_suffice_and_the_sixth_is_not_read() {
    let outcome = verify("Ada sings", "Line 16 supports. Line 15. Line 14. Line 13. Line 12. Line 11.").unwrap();
    assert_eq!(quoted(&outcome), ["Line 11.", "Line 12.", "Line 13.", "Line 14.", "Line 15."]);
    assert_eq!(outcome.verdict, Verdict::NotEnoughInfo);
}

#[test]
fn far_less_relevant_sentences_are_not_quoted_unless_the_judge_picks_them() {
    assert_eq!(quoted(&verify("Ada sings", "Line 1. Line 2. Line 30.").unwrap()), ["Line 1.", "Line 2."]);
    assert_eq!(quoted(&verify("Ada sings", "Line 1. Line 20 refutes. Line 30.").unwrap()).len(), 2);
}

#[test]
fn the_two_readings_are_blended_and_a_split_one_is_not_dubious() {
    let outcome = verify("Ada sings", "Line 3 supports. Line 4 refutes.").unwrap();
    assert!((outcome.scores.refuted - Scores::from_logits([1.5, 3.5, 0.0]).refuted).abs() < 1e-5);
    assert_eq!((outcome.verdict, outcome.dubious), (Verdict::Refuted, false));
}

#[test]
fn where_the_judge_never_stops_its_reading_is_the_one_that_came_closest() {
    let reading = |sufficiency| Reading { scores: Scores::NO_EVIDENCE, sufficiency };
    for (kept, prefixes, all, judged) in
        [(3, [0.8, 0.4], 0.7, 0.8), (3, [0.3, 0.4], 0.7, 0.7), (2, [0.3, 0.91], 0.99, 0.91)]
    {
        let judgement = Judgement { all: 3, kept, of_prefixes: prefixes.map(reading).into(), of_all: reading(all) };
        assert_eq!(judgement.judged().sufficiency, judged);
    }
}

#[test]
fn a_very_relevant_sentence_that_plainly_supports_is_all_that_is_read() {
    let outcome = verify("Ada sings", "Line 1 supports. Line 2 refutes.").unwrap();
    assert_eq!((outcome.verdict, quoted(&outcome)), (Verdict::Supported, vec!["Line 1 supports."]));
    assert!(!verify("Ada sings", "Line 1 refutes. Line 2 supports.").unwrap().dubious);
}

#[test]
fn far_less_relevant_sentences_beyond_the_second_are_not_read() {
    assert_eq!(verify("Ada sings", "Line 1. Line 30 supports. Line 40 refutes.").unwrap().verdict, Verdict::Supported);
}

#[test]
fn a_long_claim_is_read_with_less_relevant_sentences_too() {
    let (page, long) = ("Line 1. Line 2. Line 9 supports.", "Ada sings in the morning and in the evening of every day");
    assert_eq!(verify("Ada sings", page).unwrap().verdict, Verdict::NotEnoughInfo);
    assert_eq!(verify(long, page).unwrap().verdict, Verdict::Supported);
}

#[test]
fn pages_that_share_no_word_with_the_claim_are_not_evidence() {
    let outcome = verify("Bea paints", "Line 1 refutes.").unwrap();
    assert_eq!((outcome.scores, outcome.evidence.len()), (Scores::NO_EVIDENCE, 0));
}

#[test]
fn retrieved_evidence_about_somebody_else_never_refutes() {
    for (claim, refutes) in [
        ("Ada sings", true),
        ("Bea Lind sings", true),
        ("Bea Brandt sings", false),
        ("Ada Lindqvist sings", false),
        ("She sings with Ada", false),
        ("The woman sings", false),
    ] {
        let outcome = verify(claim, "Line 1 refutes that Bea Lind sings.").unwrap();
        let verdict = if refutes { Verdict::Refuted } else { Verdict::NotEnoughInfo };
        assert_eq!((outcome.verdict, outcome.dubious), (verdict, refutes), "{claim}");
    }
}

#[test]
fn the_same_amount_in_another_unit_is_never_refuted() {
    for (claim, page, is_refuted) in [
        ("Ada is 29,032 feet high", "Line 1 refutes with 8,849 metres.", false),
        ("Ada boils at 212 degrees Fahrenheit", "Line 1 refutes with 100 °C.", false),
        ("Ada is 20,000 feet high", "Line 1 refutes with 8,849 metres.", true),
        ("Ada boils at 200 °F", "Line 1 refutes with 100 °C.", true),
        ("Ada is 8,700 metres high", "Line 1 refutes with 8,849 metres (29,032 ft).", true),
    ] {
        assert_eq!(verify(claim, page).unwrap().verdict == Verdict::Refuted, is_refuted, "{claim}");
    }
}

#[test]
fn a_title_may_open_with_a_pronoun() {
    assert!(verify_with(fast(), "My Old Home is a film", &[("My Old Home", "Line 1 refutes.")]).unwrap().dubious);
}

#[test]
fn given_evidence_refutes_unless_it_is_plainly_about_somebody_else() {
    let checker = Checker::new(fast(), Source::Pages(index_pages(&texts(&[("A", "Unused.")])).unwrap()));
    for (title, text, refutes) in [
        ("", "She refutes it in line 1.", true),
        ("", "Lindqvist refutes it in line 1.", true),
        ("", "Ada Maria Lindqvist refutes it in line 1.", true),
        ("", "Ada Brandt refutes it in line 1.", false),
        ("Emil Lindqvist", "He refutes it in line 1.", false),
        ("Turku", "It refutes it in line 1.", false),
    ] {
        let query =
            Query { claim: "Ada Lindqvist sings".into(), evidence: Some(texts(&[(title, text)])), ..Query::default() };
        assert_eq!(block_on(checker.verify(query)).unwrap().verdict == Verdict::Refuted, refutes, "{title}: {text}");
    }
}

#[test]
fn a_hop_follows_a_name_and_its_verdict_is_never_dubious() {
    let novel = "Line 1 leads to Bea Lind. Line 2. Line 3. Line 4. Line 5.";
    let pages = [("Salt", novel), ("Bea Lind", "Line 9 links and refutes where she was born.")];
    let outcome = verify_with(fast(), "The author of Salt was born in Oulu", &pages).unwrap();
    assert_eq!(quoted(&outcome), ["Line 1 leads to Bea Lind.", pages[1].1]);
    assert_eq!((outcome.verdict, outcome.dubious), (Verdict::Refuted, false));
}

#[test]
fn the_second_reader_reads_what_is_doubtful_or_refuted() {
    for (page, is_read) in
        [("Line 1 supports.", false), ("Line 1 refutes.", true), ("Line 1 refutes. Line 2 supports.", true)]
    {
        let second = Some(SecondCalibration { sure_from: 0.9, weights: weights(0.0, 0.0, 1.0) });
        let outcome = verify_with(Scripted(Calibration { second, ..fast().0 }), "Ada sings", &[("Ada", page)]).unwrap();
        let was_read = outcome.stages.unwrap().readings.unwrap().second.is_some();
        assert_eq!((was_read, outcome.verdict), (is_read, Verdict::Supported), "{page}");
    }
}

#[test]
fn a_repeated_sentence_counts_once() {
    assert_eq!(quoted(&verify("Ada sings", "Line 1. Line 1. Line 2.").unwrap()), ["Line 1.", "Line 2."]);
}

#[test]
fn a_tie_never_refutes() {
    assert_eq!(Scores::from_logits([0.0, 0.0, 0.0]).verdict(), Verdict::NotEnoughInfo);
    assert_eq!(Scores::from_logits([1e4, 1e4, 0.0]).verdict(), Verdict::Supported);
}

#[test]
fn limits_are_in_javascript_characters() {
    assert!(verify(&format!("ab{}", "🙂".repeat(499)), "Line 1.").is_ok());
    assert_eq!(verify(&format!("abc{}", "🙂".repeat(499)), "Line 1.").unwrap_err().kind(), ErrorKind::InputTooLarge);
}
