//! Builds the models from a pack, one file at a time, so that the pack is never in memory whole.

use super::adapter::{Head, merge_layer};
use super::{Embeddings, Input, Model, Models};
use crate::clock::Clock;
use crate::engine::{Backend, Encoder, Layer};
use crate::error::{ErrorKind, Result};
use crate::pack::{AdapterSpec, BackboneSpec, EMBEDDING_ROWS, Job, Pack, Probe, Spec, Store, Tensors};
use async_lock::OnceCell;
use futures::{StreamExt, try_join};
use std::pin::pin;
use std::rc::Rc;

/// How far a probe's logit may be off. Back ends differ by quantization noise, and a faulty one by several units.
const PROBE_TOLERANCE: f32 = 1.0;

/// One of the pack's backbones, with a place for each of its adapters' models.
pub(super) struct Backbone<B: Backend> {
    spec: BackboneSpec,
    embeddings: Embeddings,
    models: Vec<OnceCell<Model<B>>>,
}

impl<B: Backend, S: Store> Models<B, S> {
    pub async fn load(backend: B, store: Rc<S>, clock: Rc<dyn Clock>) -> Result<Self> {
        let pack = Pack::open(store).await?;
        let (spec, tokenizer) = try_join!(pack.read("spec"), pack.read("tokenizer"))?;
        let Spec { vocabulary_size, backbones: specs, calibration } = Spec::parse(&spec)?;
        let input = Input::new(&Tensors::parse(tokenizer)?, vocabulary_size)?;

        let mut backbones = Vec::new();
        for spec in specs {
            let eager: Vec<&AdapterSpec> = spec.adapters.iter().filter(|adapter| !adapter.job.is_lazy()).collect();
            let mut built = build(&backend, &pack, &spec, &eager).await?.into_iter();
            let place = |adapter: &AdapterSpec| {
                (!adapter.job.is_lazy()).then(|| built.next()).flatten().map_or_else(OnceCell::new, OnceCell::from)
            };
            let models = spec.adapters.iter().map(place).collect();
            // Last, when the adapters' files have made room.
            let embeddings = load_embeddings(&pack, &spec, vocabulary_size).await?;
            backbones.push(Backbone { spec, embeddings, models });
        }
        let loaded = Self { backend, clock, pack, input, backbones, calibration, crew: None.into() };
        for AdapterSpec { job, probe, .. } in loaded.backbones.iter().flat_map(|backbone| &backbone.spec.adapters) {
            if let Some(probe) = probe {
                loaded.check_device(*job, probe).await?;
            }
        }
        Ok(loaded)
    }

    /// Builds a lazy job's model if this is its first use. After a failure, the next use tries again.
    pub(super) async fn model(&self, job: Job) -> Result<(&Embeddings, &Model<B>)> {
        for Backbone { spec, embeddings, models } in &self.backbones {
            if let Some((adapter, model)) = spec.adapters.iter().zip(models).find(|(adapter, _)| adapter.job == job) {
                let first_use = async || Ok(build(&self.backend, &self.pack, spec, &[adapter]).await?.remove(0));
                return model.get_or_try_init(first_use).await.map(|model| (embeddings, model));
            }
        }
        Err(ErrorKind::PackUnsupported.because(format!("The pack has no {} model.", job.name())))
    }

    /// Also warms the device up: shaders compile, and a JavaScript engine optimizes the kernels.
    async fn check_device(&self, job: Job, probe: &Probe) -> Result<()> {
        let logits = self.run(job, std::slice::from_ref(&probe.tokens)).await?.remove(0).logits;
        if logits.iter().zip(&probe.logits).all(|(got, known)| (got - known).abs() <= PROBE_TOLERANCE) {
            return Ok(());
        }
        Err(ErrorKind::DeviceFailed.because("The device got the pack's test input wrong."))
    }
}

/// A model for each of `wanted`, in one sweep over the backbone's layers.
async fn build<B: Backend>(
    backend: &B,
    pack: &Pack<impl Store>,
    spec: &BackboneSpec,
    wanted: &[&AdapterSpec],
) -> Result<Vec<Model<B>>> {
    let config = &spec.encoder;
    let hidden = config.hidden_size;
    let depth = wanted.iter().map(|adapter| adapter.layers).max().unwrap_or(0);
    let names = [spec.positions_name()].into_iter().chain(wanted.iter().map(|adapter| adapter.job.name().into()));
    let mut files = pin!(pack.tensors(names.chain((0..depth).map(|index| spec.layer_name(index))).collect()));
    let mut next = async || files.next().await.expect("a file for each name");

    let positions =
        Rc::new(backend.upload(next().await?.coded("positions", 2 * config.position_buckets, hidden)?.decode()));
    let mut adapters = Vec::new();
    for &adapter in wanted {
        adapters.push((adapter, next().await?, Vec::new()));
    }
    for index in 0..depth {
        let base = next().await?;
        for (_, adapter, layers) in adapters.iter_mut().filter(|(spec, ..)| index < spec.layers) {
            layers.push(Layer::load(backend, &merge_layer(config, &base, adapter, index)?, &positions));
        }
    }
    let finish = |(spec, adapter, layers): (&AdapterSpec, Tensors, _)| {
        let head = Head::load(&adapter, hidden, spec.job.outputs())?;
        Ok(Model { encoder: Encoder::new(config, layers, spec.pooling), head })
    };
    adapters.into_iter().map(finish).collect()
}

async fn load_embeddings(pack: &Pack<impl Store>, spec: &BackboneSpec, vocabulary_size: usize) -> Result<Embeddings> {
    let hidden = spec.encoder.hidden_size;
    let names = (0..vocabulary_size.div_ceil(EMBEDDING_ROWS)).map(|index| spec.embeddings_name(index));
    let mut files = pin!(pack.tensors(names.collect()).enumerate());
    let (mut parts, mut norm) = (Vec::new(), None);
    while let Some((index, file)) = files.next().await {
        let (file, rows) = (file?, EMBEDDING_ROWS.min(vocabulary_size - index * EMBEDDING_ROWS));
        parts.push(file.coded("embeddings", rows, hidden)?);
        if index == 0 {
            norm = Some(file.norm("embedding_norm", hidden, spec.encoder.layer_norm_eps)?);
        }
    }
    Ok(Embeddings { parts, norm: norm.ok_or_else(|| crate::pack::damaged("it has no vocabulary"))? })
}
