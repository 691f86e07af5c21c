//! Builds the models from a pack, one file at a time, so that the pack is never in memory whole.

use super::adapter::{Head, merge_layer};
use super::{Input, Job, Model, Models};
use crate::clock::Clock;
use crate::engine::{Backend, Encoder, HEAD_WIDTH, Layer};
use crate::error::{ErrorKind, Result};
use crate::pack::{
    AdapterSpec, EMBEDDING_ROWS, Pack, Probe, Spec, Store, Tensors, damaged, embeddings_name, layer_name,
};
use futures::{StreamExt, try_join};
use std::pin::pin;
use std::rc::Rc;

/// How far a probe's logit may be off. Back ends differ by quantization noise, and a faulty one by several units.
const PROBE_TOLERANCE: f32 = 1.0;

impl<B: Backend> Models<B> {
    pub async fn load(backend: B, store: &impl Store, clock: Rc<dyn Clock>) -> Result<Self> {
        let pack = Pack::open(store).await?;
        let (spec, tokenizer) = try_join!(pack.read("spec"), pack.read("tokenizer"))?;
        let spec = parse_spec(&spec)?;
        // First, because building it needs much memory for a moment, which the weights then reuse.
        let input = Input::new(&tokenizer)?;
        drop(tokenizer);

        let config = &spec.encoder;
        let (hidden, parts) = (config.hidden_size, spec.vocabulary_size.div_ceil(EMBEDDING_ROWS));
        let depth = spec.selector.layers.max(spec.verifier.layers);
        let names = ["shared", "selector", "verifier"].map(String::from).into_iter();
        let names = names.chain((0..depth).map(layer_name)).chain((0..parts).map(embeddings_name));
        let mut files = pin!(pack.tensors(names.collect()));
        let mut next = async || files.next().await.expect("a file for each name");

        let shared = next().await?;
        let embedding_norm = shared.norm("embedding_norm", hidden, config.layer_norm_eps)?;
        let positions = backend.upload(shared.matrix("positions", 2 * config.position_buckets, hidden)?);
        drop(shared);

        let mut adapters = [(&spec.selector, next().await?, Vec::new()), (&spec.verifier, next().await?, Vec::new())];
        for index in 0..depth {
            let base = next().await?;
            for (_, adapter, layers) in adapters.iter_mut().filter(|(spec, ..)| index < spec.layers) {
                layers.push(Layer::load(&backend, &merge_layer(config, &base, adapter, index)?, &positions));
            }
        }
        let finish = |(spec, adapter, layers): (&AdapterSpec, Tensors, _), outputs| -> Result<Model<B>> {
            Ok(Model {
                encoder: Encoder::new(config, layers, spec.pooling),
                head: Head::load(&adapter, hidden, outputs)?,
            })
        };
        let [selector, verifier] = adapters;
        let (selector, verifier) = (finish(selector, 1)?, finish(verifier, 4)?);

        let mut embeddings = Vec::new();
        for first in (0..spec.vocabulary_size).step_by(EMBEDDING_ROWS) {
            let rows = EMBEDDING_ROWS.min(spec.vocabulary_size - first);
            embeddings.push(next().await?.quantized("embeddings", rows, hidden)?);
        }

        let dubious_from = spec.dubious_from;
        let models = Self { backend, clock, input, embeddings, embedding_norm, selector, verifier, dubious_from };
        if let Some(probe) = spec.probe {
            models.check_device(probe).await?;
        }
        Ok(models)
    }

    /// Also warms the device up: shaders compile, and a JavaScript engine optimizes the kernels.
    async fn check_device(&self, probe: Probe) -> Result<()> {
        let logits = self.run(Job::Verifier, &[probe.tokens]).await?.remove(0).logits;
        if logits.iter().zip(&probe.logits).all(|(got, known)| (got - known).abs() <= PROBE_TOLERANCE) {
            return Ok(());
        }
        Err(ErrorKind::DeviceFailed.because("The device got the pack's test input wrong."))
    }
}

fn parse_spec(bytes: &[u8]) -> Result<Spec> {
    let spec: Spec = serde_json::from_slice(bytes).map_err(damaged)?;
    let config = &spec.encoder;
    let sides = [config.hidden_size, config.intermediate_size];
    let sound = sides.iter().all(|&side| side > 0 && side % HEAD_WIDTH == 0)
        && (1..=config.max_position_embeddings).contains(&config.position_buckets)
        && config.max_position_embeddings <= 1 << 16
        && spec.vocabulary_size <= 1 << 20
        && config.num_hidden_layers <= 1 << 8
        && [&spec.selector, &spec.verifier]
            .iter()
            .all(|adapter| (1..=config.num_hidden_layers).contains(&adapter.layers));
    if sound { Ok(spec) } else { Err(damaged("it describes an encoder that cannot exist")) }
}
