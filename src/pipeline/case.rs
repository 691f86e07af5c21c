//! What is known about one claim so far. Each round of retrieval adds sentences, and the judge says whether to go on.

use super::judge::SUFFICIENT_FROM;
use super::{Judgement, KEPT, Ranked, Reader, Sentence, judge, select};
use crate::error::Result;

/// Beyond the first two, a sentence is read only with this share of the best one's relevance. The rest are mostly about
/// namesakes, and would only distract.
const LEAST_SHARE: f32 = 0.05;

pub struct Case<'a, R> {
    pub(super) reader: &'a R,
    pub(super) claim: &'a str,
    /// Best first.
    pub ranked: Vec<Ranked>,
    /// Of the best sentences. None while there are none.
    pub judgement: Option<Judgement>,
    /// Whether the best two sentences are a chain, of which the second is on a page that the claim does not name.
    pub is_chain: bool,
}

fn best_of(ranked: &[Ranked]) -> Vec<Sentence> {
    let is_close = |(rank, one): &(usize, &Ranked)| *rank < 2 || one.relevance >= LEAST_SHARE * ranked[0].relevance;
    ranked.iter().enumerate().take(KEPT).take_while(is_close).map(|(_, one)| one.sentence.clone()).collect()
}

impl<'a, R: Reader> Case<'a, R> {
    pub fn new(reader: &'a R, claim: &'a str) -> Self {
        Self { reader, claim, ranked: Vec::new(), judgement: None, is_chain: false }
    }

    pub fn best(&self) -> Vec<Sentence> {
        best_of(&self.ranked)
    }

    pub fn is_settled(&self) -> bool {
        self.judgement.as_ref().is_some_and(Judgement::is_settled)
    }

    /// Ranks the candidates among those before, and judges again if the best have changed.
    pub async fn consider(&mut self, mut candidates: Vec<Sentence>) -> Result<()> {
        let before = self.best();
        candidates.retain(|candidate| self.ranked.iter().all(|known| known.sentence != *candidate));
        self.ranked.extend(select(self.reader, self.claim, candidates).await?);
        self.ranked.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
        let best = self.best();
        if best != before {
            self.judgement = Some(judge(self.reader, self.claim, &best).await?);
        }
        Ok(())
    }

    /// Puts first the chain that settles the claim, if one does. The selector reads one sentence at a time, and so
    /// cannot tell what a chain's second link has to do with the claim.
    pub async fn consider_chains(&mut self, chains: Vec<[Sentence; 2]>) -> Result<()> {
        for chain in chains {
            if self.reader.read(self.claim, &chain).await?.sufficiency < SUFFICIENT_FROM {
                continue;
            }
            let bridge = self.ranked.iter().find(|known| known.sentence == chain[0]);
            let relevance = bridge.map_or(0.0, |bridge| bridge.relevance);
            self.ranked.retain(|known| !chain.contains(&known.sentence));
            self.ranked.splice(0..0, chain.map(|sentence| Ranked { sentence, relevance }));
            self.judgement = Some(judge(self.reader, self.claim, &self.best()).await?);
            self.is_chain = true;
            break;
        }
        Ok(())
    }
}
