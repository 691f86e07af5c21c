//! One call over the four stages.

mod input;
mod outcome;

pub use input::{Limit, Query, Text, index_pages};
pub use outcome::{Evidence, Outcome, Stages};

use crate::error::Result;
use crate::pipeline::{
    Index, KEPT, Reader, SHORTLIST, Scores, Sentence, Verdict, judge, retrieve, select, shares_subject, verify,
};
use crate::wiki::Wiki;
use async_lock::Mutex;

/// Where evidence comes from when a query brings none.
pub enum Source {
    Wiki(Wiki),
    Pages(Index),
}

pub struct Checker<R> {
    pub reader: R,
    source: Source,
    /// Claims wait for the wiki together but take turns on the models, so that the first is answered first.
    turn: Mutex<()>,
}

impl<R: Reader> Checker<R> {
    pub fn new(reader: R, source: Source) -> Self {
        Self { reader, source, turn: Mutex::new(()) }
    }

    /// Dropping the future stops its requests and its computation.
    pub async fn verify(&self, query: Query) -> Result<Outcome> {
        let (claim, topic) = (query.tidy_claim()?, query.tidy_topic()?);
        self.reader.admit(&claim)?;
        let wording = format!("{} {claim}", topic.as_deref().unwrap_or_default());
        let shortlist = |index: &Index| (index.titles().cloned().collect(), index.best(&wording, SHORTLIST));
        let (pages, candidates) = match (query.index_evidence()?, &self.source) {
            (Some(given), _) => shortlist(&given),
            (None, Source::Wiki(wiki)) => shortlist(&retrieve(wiki, &claim, topic.as_deref()).await?),
            (None, Source::Pages(pages)) => {
                let candidates = pages.best(&wording, SHORTLIST);
                (titles_of(&candidates), candidates)
            }
        };

        let _turn = self.turn.lock().await;
        let ranked = select(&self.reader, &claim, candidates).await?;
        let best: Vec<Sentence> = ranked.iter().take(KEPT).map(|ranked| ranked.sentence.clone()).collect();
        let judgement = if best.is_empty() { None } else { Some(judge(&self.reader, &claim, &best).await?) };
        let scores = judgement.as_ref().map_or(Scores::NO_EVIDENCE, verify);
        let verdict = scores.verdict();
        let evidence = &best[..judgement.as_ref().map_or(0, |judged| judged.kept)];
        let is_sure = verdict == Verdict::Refuted && scores.refuted >= self.reader.dubious_from();
        Ok(Outcome {
            dubious: is_sure && (query.evidence.is_some() || shares_subject(&claim, topic.as_deref(), evidence)),
            claim: query.claim,
            verdict,
            scores,
            evidence: evidence.iter().map(Evidence::from).collect(),
            stages: query.explain.then(|| Stages::new(pages, &ranked, judgement.as_ref())),
        })
    }
}

fn titles_of(sentences: &[Sentence]) -> Vec<String> {
    let mut titles = Vec::new();
    for Sentence { page, .. } in sentences {
        if !titles.contains(&page.title) {
            titles.push(page.title.clone());
        }
    }
    titles
}
