use crate::mutate;
use dubito::checker::{Checker, Query, Report, Source, Text, TextQuery, index_pages};
use dubito::error::{ErrorKind, Result};
use dubito::pipeline::{Calibration, Reader, Reading, Scores, Sentence};
use dubito::prose::Format;
use dubito::text::sentences;
use fastrand::Rng;
use futures::executor::block_on;
use futures::{StreamExt, join};
use std::cell::RefCell;
use std::rc::Rc;

/// Its readings are random, so that a text takes every path through the stages.
struct Dice(RefCell<Rng>, Calibration);

impl Reader for Dice {
    fn admit(&self, _claim: &str) -> Result<()> {
        Ok(())
    }

    async fn relevance(&self, _claim: &str, sentences: &[Sentence]) -> Result<Vec<f32>> {
        Ok(sentences.iter().map(|_| self.0.borrow_mut().f32()).collect())
    }

    async fn read(&self, _claim: &str, _evidence: &[Sentence]) -> Result<Reading> {
        let mut random = self.0.borrow_mut();
        Ok(Reading { scores: Scores::from_logits([(); 3].map(|_| 9.0 * random.f32())), sufficiency: random.f32() })
    }

    async fn read_again(&self, claim: &str, evidence: &[Sentence]) -> Result<Reading> {
        self.read(claim, evidence).await
    }

    fn calibration(&self) -> &Calibration {
        &self.1
    }
}

#[test]
fn a_damaged_text_splits_whole_and_its_findings_lie_in_order_within_it() {
    let pages: Vec<Text> = serde_json::from_str(include_str!("../../pkg/sample-pages.json")).unwrap();
    let calibration: Calibration = serde_json::from_str(include_str!("../../models/calibration/fast.json")).unwrap();
    mutate::fuzz(1000, |random| {
        let page = &pages[random.usize(..pages.len())];
        let text = mutate::text(random, &page.text);
        let kept: String = sentences(&text).into_iter().map(|range| &text[range]).collect();
        assert!(kept.chars().filter(|c| !c.is_whitespace()).eq(text.chars().filter(|c| !c.is_whitespace())));

        let own = [Text { text: mutate::text(random, &page.text), ..page.clone() }, pages[0].clone()];
        let reader = Dice(random.fork().into(), calibration.clone());
        let checker = Rc::new(Checker::new(reader, Source::Pages(index_pages(&own).unwrap())));
        let format = [Format::Text, Format::Markdown, Format::Html][random.usize(..3)];
        let (work, findings) = checker.check(TextQuery { text: text.clone(), format, ..TextQuery::default() }).unwrap();
        let (_, findings) = block_on(async { join!(work, findings.collect::<Vec<_>>()) });
        let (units, mut end): (Vec<u16>, _) = (text.encode_utf16().collect(), 0);
        for finding in findings.into_iter().map(Result::unwrap) {
            assert!(end <= finding.span.start, "{text:?}");
            end = finding.span.end;
            String::from_utf16(&units[finding.span.start..end]).unwrap();
            if let Report::Checked(outcome) = finding.report
                && let Some(source) = outcome.correction.and_then(|wrong| wrong.source)
            {
                assert!(finding.span.start <= source.start && source.end <= end, "{text:?}");
            }
        }

        let lines: Vec<String> = text.split_inclusive('.').take(6).map(Into::into).collect();
        let claim = Query { claim: lines.first().cloned().unwrap_or_default(), ..Query::default() };
        for error in
            [block_on(checker.verify(claim)).err(), block_on(checker.conflicts(&lines)).err()].into_iter().flatten()
        {
            assert!([ErrorKind::InvalidInput, ErrorKind::InputTooLarge].contains(&error.kind()), "{error}");
        }
    });
}
