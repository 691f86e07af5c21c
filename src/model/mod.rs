//! The models: adapters on one backbone, or on two. The judge is one more output of the verifier.

mod adapter;
mod crew;
mod input;
mod load;
mod unigram;

pub use adapter::sigmoid;
pub use crew::{Crew, Helpers};
pub use input::Input;

use crate::clock::Clock;
use crate::engine::cpu::math::normalize;
use crate::engine::{Backend, Encoder, MAX_TOKENS, Matrix, Norm};
use crate::error::{ErrorKind, Result};
use crate::facts::{Extractor, Marks};
use crate::pack::codes::Coded;
use crate::pack::{EMBEDDING_ROWS, Job, Pack, Store};
use crate::pipeline::{Calibration, Reader, Reading, Scores, Sentence};
use crate::text::with_capitals;
use adapter::Head;
use load::Backbone;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// The selector only ranks, so it need not read a very long sentence to its end.
const SELECTOR_TOKENS: usize = 160;

/// Without pooling, `pooled` is the first token's vector, and `logits` has each token's in turn.
#[derive(Serialize, Deserialize)]
pub struct Output {
    pub pooled: Vec<f32>,
    pub logits: Vec<f32>,
}

/// Rows are gathered here, whatever the back end.
struct Embeddings {
    /// [`EMBEDDING_ROWS`] tokens in each.
    parts: Vec<Coded>,
    norm: Norm,
}

struct Model<B: Backend> {
    encoder: Encoder<B>,
    head: Head,
}

pub struct Models<B: Backend, S> {
    backend: B,
    clock: Rc<dyn Clock>,
    pack: Pack<S>,
    pub input: Input,
    backbones: Vec<Backbone<B>>,
    calibration: Calibration,
    crew: RefCell<Option<Rc<Crew>>>,
}

impl<B: Backend, S: Store> Models<B, S> {
    /// Runs a model on sequences of token ids.
    pub async fn run(&self, job: Job, sequences: &[Vec<u32>]) -> Result<Vec<Output>> {
        if sequences.iter().any(|tokens| !(1..=MAX_TOKENS).contains(&tokens.len())) {
            return Err(ErrorKind::InvalidInput.because(format!("A sequence takes 1 to {MAX_TOKENS} tokens.")));
        }
        // A helper would have to load a lazy model for itself.
        let crew = self.crew.borrow().clone().filter(|_| !job.is_lazy());
        let mut outputs = Vec::with_capacity(sequences.len());
        while outputs.len() < sequences.len() {
            let (waiting, mut tokens) = (&sequences[outputs.len()..], 0);
            let fits = |sequence: &&Vec<u32>| {
                tokens += sequence.len();
                tokens <= B::BATCH_TOKENS
            };
            let batch = &waiting[..waiting.iter().take_while(fits).count()];
            outputs.extend(match &crew {
                Some(crew) => crew.share(job, batch, self.compute(job, batch)).await?,
                None => self.compute(job, batch).await?,
            });
        }
        Ok(outputs)
    }

    /// For the batches from now on.
    pub fn set_crew(&self, crew: Option<Crew>) {
        self.crew.replace(crew.map(Rc::new));
    }

    async fn compute(&self, job: Job, batch: &[Vec<u32>]) -> Result<Vec<Output>> {
        let (embeddings, model) = self.model(job).await?;
        self.clock.pause().await;
        let lengths: Vec<usize> = batch.iter().map(Vec::len).collect();
        let vectors = model.encoder.encode(&self.backend, embeddings.embed(&batch.concat())?, &lengths).await?;
        let mut rows = vectors.rows();
        let output = |length: usize| {
            let own: Vec<&[f32]> = rows.by_ref().take(if job == Job::Extractor { length } else { 1 }).collect();
            Output { pooled: own[0].to_vec(), logits: own.iter().flat_map(|row| model.head.logits(row)).collect() }
        };
        let outputs: Vec<Output> = lengths.into_iter().map(output).collect();
        // A layer norm never gives all zeros: that is a buffer which no shader wrote to.
        let is_sound = |row: &[f32]| row.iter().all(|x| x.is_finite()) && row.iter().any(|&x| x != 0.0);
        if !vectors.rows().all(is_sound) || outputs.iter().flat_map(|output| &output.logits).any(|x| !x.is_finite()) {
            return Err(ErrorKind::DeviceFailed.because("The device gave no usable result."));
        }
        Ok(outputs)
    }

    async fn reading(&self, job: Job, claim: &str, evidence: &[Sentence]) -> Result<Reading> {
        let text: Vec<&str> = evidence.iter().flat_map(|sentence| [&*sentence.page.title, &sentence.text]).collect();
        // Capitals may take a claim that was admitted past the limit.
        let claim = self.input.claim(&with_capitals(claim, &text.join(" "))).or_else(|_| self.input.claim(claim))?;
        let pair = self.input.pair(evidence, &claim, MAX_TOKENS);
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
            part.ok_or_else(unknown)?.decode_row(index, row);
            normalize(row, &self.norm);
        }
        Ok(rows)
    }
}

impl<B: Backend, S: Store> Reader for Models<B, S> {
    fn admit(&self, claim: &str) -> Result<()> {
        self.input.claim(claim).map(drop)
    }

    async fn relevance(&self, claim: &str, sentences: &[Sentence]) -> Result<Vec<f32>> {
        let claim = self.input.claim(claim)?;
        let pair =
            |sentence| self.input.pair(std::slice::from_ref(sentence), &claim, SELECTOR_TOKENS.max(2 * claim.len()));
        let pairs: Vec<_> = sentences.iter().map(pair).collect();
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

    fn threads(&self) -> usize {
        self.crew.borrow().as_ref().map_or(1, |crew| crew.threads)
    }
}

impl<B: Backend, S: Store> Extractor for Models<B, S> {
    async fn mark(&self, text: &str, questions: &[String]) -> Result<Vec<Vec<Marks>>> {
        let tokens = self.input.located(text);
        let ids: Vec<u32> = tokens.iter().map(|(id, _)| *id).collect();
        let pair = |question: &String| Ok(input::join(ids.clone(), &self.input.claim(question)?, MAX_TOKENS));
        let pairs = questions.iter().map(pair).collect::<Result<Vec<_>>>()?;
        let marks = |output: Output| {
            let logits = output.logits.as_chunks().0.iter().skip(1);
            let marks = |((_, span), &[start, end, inside]): (&(u32, Range<usize>), &[f32; 3])| Marks {
                span: span.clone(),
                start,
                end,
                inside,
            };
            tokens.iter().zip(logits).map(marks).collect()
        };
        Ok(self.run(Job::Extractor, &pairs).await?.into_iter().map(marks).collect())
    }

    fn count_tokens(&self, text: &str) -> usize {
        self.input.located(text).len()
    }
}
