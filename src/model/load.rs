//! Builds the models from a pack, one file at a time, so that the pack is never in memory whole.

use super::adapter::{Head, merge_layer};
use super::{Embeddings, Input, Model, Models};
use crate::clock::Clock;
use crate::engine::{Backend, Encoder, Layer};
use crate::error::{ErrorKind, Result};
use crate::pack::{AdapterSpec, BackboneSpec, EMBEDDING_ROWS, Job, Pack, Probe, Spec, Store, Tensors};
use futures::{StreamExt, try_join};
use std::pin::pin;
use std::rc::Rc;

/// How far a probe's logit may be off. Back ends differ by quantization noise, and a faulty one by several units.
const PROBE_TOLERANCE: f32 = 1.0;

impl<B: Backend> Models<B> {
    pub async fn load(backend: B, store: &impl Store, clock: Rc<dyn Clock>) -> Result<Self> {
        let pack = Pack::open(store).await?;
        let (spec, tokenizer) = try_join!(pack.read("spec"), pack.read("tokenizer"))?;
        let Spec { vocabulary_size, backbones, calibration } = Spec::parse(&spec)?;
        // First, because building it needs much memory for a moment, which the weights then reuse.
        let input = Input::new(&tokenizer)?;
        drop(tokenizer);

        let mut models = Vec::new();
        for backbone in &backbones {
            models.extend(load_backbone(&backend, &pack, backbone, vocabulary_size).await?);
        }
        let loaded = Self { backend, clock, input, models, calibration };
        for AdapterSpec { job, probe, .. } in backbones.into_iter().flat_map(|backbone| backbone.adapters) {
            if let Some(probe) = probe {
                loaded.check_device(job, probe).await?;
            }
        }
        Ok(loaded)
    }

    /// Also warms the device up: shaders compile, and a JavaScript engine optimizes the kernels.
    async fn check_device(&self, job: Job, probe: Probe) -> Result<()> {
        let logits = self.run(job, &[probe.tokens]).await?.remove(0).logits;
        if logits.iter().zip(&probe.logits).all(|(got, known)| (got - known).abs() <= PROBE_TOLERANCE) {
            return Ok(());
        }
        Err(ErrorKind::DeviceFailed.because("The device got the pack's test input wrong."))
    }
}

/// A model for each of the backbone's adapters.
async fn load_backbone<B: Backend>(
    backend: &B,
    pack: &Pack<'_, impl Store>,
    spec: &BackboneSpec,
    vocabulary_size: usize,
) -> Result<Vec<Model<B>>> {
    let config = &spec.encoder;
    let hidden = config.hidden_size;
    let depth = spec.adapters.iter().map(|adapter| adapter.layers).max().unwrap_or(0);
    let names = [spec.shared_name()].into_iter().chain(spec.adapters.iter().map(|adapter| adapter.job.name().into()));
    let names = names.chain((0..depth).map(|index| spec.layer_name(index)));
    let names = names.chain((0..vocabulary_size.div_ceil(EMBEDDING_ROWS)).map(|index| spec.embeddings_name(index)));
    let mut files = pin!(pack.tensors(names.collect()));
    let mut next = async || files.next().await.expect("a file for each name");

    let shared = next().await?;
    let norm = shared.norm("embedding_norm", hidden, config.layer_norm_eps)?;
    let positions = backend.upload(shared.matrix("positions", 2 * config.position_buckets, hidden)?);
    drop(shared);

    let mut adapters = Vec::new();
    for adapter in &spec.adapters {
        adapters.push((adapter, next().await?, Vec::new()));
    }
    for index in 0..depth {
        let base = next().await?;
        for (_, adapter, layers) in adapters.iter_mut().filter(|(spec, ..)| index < spec.layers) {
            layers.push(Layer::load(backend, &merge_layer(config, &base, adapter, index)?, &positions));
        }
    }
    // The adapters' files are freed here, before the embeddings need the room.
    let finish = |(spec, adapter, layers): (&AdapterSpec, Tensors, _)| {
        Ok((spec.job, Encoder::new(config, layers, spec.pooling), Head::load(&adapter, hidden, spec.job.outputs())?))
    };
    let encoders = adapters.into_iter().map(finish).collect::<Result<Vec<_>>>()?;

    let mut parts = Vec::new();
    for first in (0..vocabulary_size).step_by(EMBEDDING_ROWS) {
        parts.push(next().await?.quantized("embeddings", EMBEDDING_ROWS.min(vocabulary_size - first), hidden)?);
    }
    let embeddings = Rc::new(Embeddings { parts, norm });
    let model = |(job, encoder, head)| Model { job, embeddings: embeddings.clone(), encoder, head };
    Ok(encoders.into_iter().map(model).collect())
}
