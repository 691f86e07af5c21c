//! How the stages fit together. Each sentence says how the models are to read it, so no weights are involved.

use dubito::checker::{Checker, Outcome, Query, Source, Text, index_pages};
use dubito::error::{ErrorKind, Result};
use dubito::pipeline::{Reader, Reading, Scores, Sentence, Verdict};
use futures::executor::block_on;

struct Scripted;

impl Reader for Scripted {
    fn admit(&self, _claim: &str) -> Result<()> {
        Ok(())
    }

    /// A sentence holds its own rank as a digit.
    async fn relevance(&self, _claim: &str, sentences: &[Sentence]) -> Result<Vec<f32>> {
        let rank = |sentence: &Sentence| sentence.text.chars().find_map(|c| c.to_digit(10)).unwrap();
        Ok(sentences.iter().map(|sentence| 1.0 / rank(sentence) as f32).collect())
    }

    /// The last sentence that "supports" or "refutes" decides.
    async fn read(&self, _claim: &str, evidence: &[Sentence]) -> Result<Reading> {
        let last =
            evidence.iter().rfind(|sentence| sentence.text.contains("supports") || sentence.text.contains("refutes"));
        let supported = f32::from(last.is_some_and(|sentence| sentence.text.contains("supports")));
        let sufficiency = f32::from(last.is_some());
        Ok(Reading {
            scores: Scores { supported, refuted: sufficiency - supported, not_enough_info: 1.0 - sufficiency },
            sufficiency,
        })
    }

    fn dubious_from(&self) -> f32 {
        0.9
    }
}

fn verify(claim: &str, page: &str) -> Result<Outcome> {
    let pages = index_pages(&[Text { title: Some("Ada".into()), text: page.into(), url: None }])?;
    block_on(Checker::new(Scripted, Source::Pages(pages)).verify(Query { claim: claim.into(), ..Query::default() }))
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
    let outcome = verify("Ada sings", "Line 6 supports. Line 5. Line 4. Line 3. Line 2. Line 1.").unwrap();
    assert_eq!(quoted(&outcome), ["Line 1.", "Line 2.", "Line 3.", "Line 4.", "Line 5."]);
    assert_eq!(outcome.verdict, Verdict::NotEnoughInfo);
}

#[test]
fn the_two_readings_are_blended_and_a_split_one_is_not_dubious() {
    let outcome = verify("Ada sings", "Line 1 supports. Line 2 refutes.").unwrap();
    assert_eq!(outcome.scores, Scores { supported: 0.3, refuted: 0.7, not_enough_info: 0.0 });
    assert_eq!((outcome.verdict, outcome.dubious), (Verdict::Refuted, false));
}

#[test]
fn pages_that_share_no_word_with_the_claim_are_not_evidence() {
    let outcome = verify("Bea paints", "Line 1 refutes.").unwrap();
    assert_eq!((outcome.scores, outcome.evidence.len()), (Scores::NO_EVIDENCE, 0));
}

#[test]
fn evidence_about_somebody_else_never_makes_a_claim_dubious() {
    for (claim, dubious) in [
        ("Professor Ada sings", true),
        ("Bea Lind sings", true),
        ("Bea Brandt sings", false),
        ("She sings with Ada", false),
        ("The woman sings", false),
    ] {
        let outcome = verify(claim, "Line 1 refutes that Bea Lind sings.").unwrap();
        assert_eq!((outcome.verdict, outcome.dubious), (Verdict::Refuted, dubious), "{claim}");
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
