//! The models: adapters on one backbone, or on two. The judge is one more output of the verifier.

mod adapter;
mod input;
mod load;

pub use input::Input;

use crate::clock::Clock;
use crate::engine::cpu::math::normalize;
use crate::engine::{Backend, Encoder, MAX_TOKENS, Matrix, Norm, QuantizedMatrix};
use crate::error::{ErrorKind, Result};
use crate::pack::{EMBEDDING_ROWS, Job};
use crate::pipeline::{Calibration, Reader, Reading, Scores, Sentence};
use crate::text::with_capitals;
use adapter::Head;
use serde::Serialize;
use std::rc::Rc;

/// The selector only ranks, so it need not read a very long sentence to its end.
const SELECTOR_TOKENS: usize = 160;

#[derive(Serialize)]
pub struct Output {
    pub pooled: Vec<f32>,
    pub logits: Vec<f32>,
}

/// Rows are gathered here, whatever the back end.
struct Embeddings {
    /// [`EMBEDDING_ROWS`] tokens in each.
    parts: Vec<QuantizedMatrix>,
    norm: Norm,
}

struct Model<B: Backend> {
    job: Job,
    embeddings: Rc<Embeddings>,
    encoder: Encoder<B>,
    head: Head,
}

pub struct Models<B: Backend> {
    backend: B,
    clock: Rc<dyn Clock>,
    pub input: Input,
    models: Vec<Model<B>>,
    calibration: Calibration,
}

impl<B: Backend> Models<B> {
    /// Runs a model on sequences of token ids.
    pub async fn run(&self, job: Job, sequences: &[Vec<u32>]) -> Result<Vec<Output>> {
        if sequences.iter().any(|tokens| !(1..=MAX_TOKENS).contains(&tokens.len())) {
            return Err(ErrorKind::InvalidInput.because(format!("A sequence takes 1 to {MAX_TOKENS} tokens.")));
        }
        let model = self.models.iter().find(|model| model.job == job);
        let model =
            model.ok_or_else(|| ErrorKind::InvalidInput.because(format!("The pack has no {} model.", job.name())))?;
        let mut outputs = Vec::with_capacity(sequences.len());
        while outputs.len() < sequences.len() {
            self.clock.pause().await;
            let waiting = &sequences[outputs.len()..];
            let mut tokens = 0;
            let fits = |length: &usize| {
                tokens += length;
                tokens <= B::BATCH_TOKENS
            };
            let lengths: Vec<usize> = waiting.iter().map(Vec::len).take_while(fits).collect();
            let embeddings = model.embeddings.embed(&waiting[..lengths.len()].concat())?;
            let pooled = model.encoder.encode(&self.backend, embeddings, &lengths).await?;
            // A layer norm never gives all zeros: that is a buffer which no shader wrote to.
            if pooled.rows().any(|row| row.iter().any(|x| !x.is_finite()) || row.iter().all(|&x| x == 0.0)) {
                return Err(ErrorKind::DeviceFailed.because("The device gave no usable result."));
            }
            outputs.extend(pooled.rows().map(|row| Output { pooled: row.to_vec(), logits: model.head.logits(row) }));
        }
        Ok(outputs)
    }

    async fn reading(&self, job: Job, claim: &str, evidence: &[Sentence]) -> Result<Reading> {
        let text: Vec<&str> = evidence.iter().flat_map(|sentence| [&*sentence.page.title, &sentence.text]).collect();
        // Capitals may take a claim that was admitted past the limit.
        let claim = self.input.claim(&with_capitals(claim, &text.join(" "))).or_else(|_| self.input.claim(claim))?;
        let pair = self.input.pair(evidence, &claim, MAX_TOKENS)?;
        let logits = self.run(job, &[pair]).await?.remove(0).logits;
        Ok(Reading { scores: Scores::from_logits([logits[0], logits[1], logits[2]]), sufficiency: sigmoid(logits[3]) })
    }
}

impl Embeddings {
    fn embed(&self, tokens: &[u32]) -> Result<Matrix> {
        let mut rows = Matrix::zeros(tokens.len(), self.norm.scale.len());
        for (row, &token) in rows.rows_mut().zip(tokens) {
            let (part, index) = (token as usize / EMBEDDING_ROWS, token as usize % EMBEDDING_ROWS);
            let part = self.parts.get(part).filter(|part| index < part.height());
            let unknown = || ErrorKind::InvalidInput.because(format!("The pack has no token {token}."));
            part.ok_or_else(unknown)?.dequantize_row(index, row);
            normalize(row, &self.norm);
        }
        Ok(rows)
    }
}

impl<B: Backend> Reader for Models<B> {
    fn admit(&self, claim: &str) -> Result<()> {
        self.input.claim(claim).map(drop)
    }

    async fn relevance(&self, claim: &str, sentences: &[Sentence]) -> Result<Vec<f32>> {
        let claim = self.input.claim(claim)?;
        let pair =
            |sentence| self.input.pair(std::slice::from_ref(sentence), &claim, SELECTOR_TOKENS.max(2 * claim.len()));
        let pairs = sentences.iter().map(pair).collect::<Result<Vec<_>>>()?;
        Ok(self.run(Job::Selector, &pairs).await?.iter().map(|output| sigmoid(output.logits[0])).collect())
    }

    async fn read(&self, claim: &str, evidence: &[Sentence]) -> Result<Reading> {
        self.reading(Job::Verifier, claim, evidence).await
    }

    async fn read_again(&self, claim: &str, evidence: &[Sentence]) -> Result<Reading> {
        self.reading(Job::Second, claim, evidence).await
    }

    fn calibration(&self) -> &Calibration {
        &self.calibration
    }
}

fn sigmoid(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}
