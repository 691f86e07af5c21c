//! What is known about one claim so far. Each round of retrieval adds sentences, and the judge says whether to go on.

use super::judge::{Judge, SUFFICIENT_FROM};
use super::{Judgement, KEPT, Ranked, Reader, Scores, Sentence, select};
use crate::error::Result;

/// Beyond the first two, a sentence is read only with this share of the best one's relevance. The rest are mostly about
/// namesakes, and would only distract.
const LEAST_SHARE: f32 = 0.5;
/// The same for a long claim, whose parts may each need a sentence that says little of the rest.
const LONG_LEAST_SHARE: f32 = 0.05;
const SHORT_WORDS: usize = 10;
/// Candidates that the selector reads at a time.
const BATCH: usize = 2;
/// Once a sentence has this relevance, it stops after a batch in which none has this share of the best one's.
const PROMISING_FROM: f32 = 0.1;
const FRUITFUL_SHARE: f32 = 0.2;
/// From this relevance, the best sentence is read by itself before any more are ranked.
const GLANCE_FROM: f32 = 0.4;
/// From this score for "refuted", all candidates are ranked after all, lest a true claim's evidence be among the rest.
const SUSPECT_FROM: f32 = 0.6;

pub struct Case<'a, R> {
    pub(super) reader: &'a R,
    pub(super) claim: &'a str,
    judge: Judge<'a, R>,
    /// Best first.
    pub ranked: Vec<Ranked>,
    /// Of the best sentences. None while there are none.
    pub judgement: Option<Judgement>,
    /// Whether the best two sentences are a chain, of which the second is on a page that the claim does not name.
    pub is_chain: bool,
}

impl<'a, R: Reader> Case<'a, R> {
    pub fn new(reader: &'a R, claim: &'a str) -> Self {
        Self { reader, claim, judge: Judge::new(reader, claim), ranked: Vec::new(), judgement: None, is_chain: false }
    }

    pub fn best(&self) -> Vec<Sentence> {
        let share = if self.is_short() { LEAST_SHARE } else { LONG_LEAST_SHARE };
        let is_close = |(rank, one): &(usize, &Ranked)| *rank < 2 || one.relevance >= share * self.ranked[0].relevance;
        self.ranked.iter().enumerate().take(KEPT).take_while(is_close).map(|(_, one)| one.sentence.clone()).collect()
    }

    pub(super) fn is_short(&self) -> bool {
        self.claim.split(' ').count() <= SHORT_WORDS
    }

    pub fn is_settled(&self) -> bool {
        self.judgement.as_ref().is_some_and(Judgement::is_settled)
    }

    /// Ranks the candidates among those before, and judges the best. The likeliest candidates come first, and the
    /// others are read only while that pays.
    pub async fn consider(&mut self, mut candidates: Vec<Sentence>) -> Result<()> {
        candidates.retain(|candidate| self.ranked.iter().all(|known| known.sentence != *candidate));
        let mut batches = candidates.chunks(BATCH);
        for batch in batches.by_ref() {
            let found = self.rank(batch).await?;
            let Ranked { sentence, relevance } = &self.ranked[0];
            if *relevance >= GLANCE_FROM
                && let Some(judgement) = self.judge.glance(sentence).await?
            {
                self.judgement = Some(judgement);
                return Ok(());
            }
            if *relevance >= PROMISING_FROM && found < FRUITFUL_SHARE * relevance {
                break;
            }
        }
        if !candidates.is_empty() && self.judge().await?.refuted >= SUSPECT_FROM {
            self.rank(&batches.collect::<Vec<_>>().concat()).await?;
            self.judge().await?;
        }
        Ok(())
    }

    /// Gives the highest relevance among them.
    async fn rank(&mut self, candidates: &[Sentence]) -> Result<f32> {
        let new = select(self.reader, self.claim, candidates.to_vec()).await?;
        let highest = new.iter().map(|one| one.relevance).fold(0.0, f32::max);
        self.ranked.extend(new);
        self.ranked.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
        Ok(highest)
    }

    async fn judge(&mut self) -> Result<Scores> {
        let judgement = self.judgement.insert(self.judge.judge(&self.best()).await?);
        Ok(self.reader.calibration().weights.combine(judgement, None))
    }

    /// Puts first the chain that settles the claim, if one does. The selector reads one sentence at a time, and so
    /// cannot tell what a chain's second link has to do with the claim.
    pub async fn consider_chains(&mut self, chains: Vec<[Sentence; 2]>) -> Result<()> {
        for chain in chains {
            if self.judge.read(&chain).await?.sufficiency < SUFFICIENT_FROM {
                continue;
            }
            let bridge = self.ranked.iter().find(|known| known.sentence == chain[0]);
            let relevance = bridge.map_or(0.0, |bridge| bridge.relevance);
            self.ranked.retain(|known| !chain.contains(&known.sentence));
            self.ranked.splice(0..0, chain.map(|sentence| Ranked { sentence, relevance }));
            self.judge().await?;
            self.is_chain = true;
            break;
        }
        Ok(())
    }
}
