//! Writes a model pack: prunes and quantizes the backbones, and adds the adapters.

mod shard;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use dubito::clock::Immediate;
use dubito::engine::{MAX_TOKENS, Matrix, cpu::Cpu};
use dubito::model::Models;
use dubito::pack::{
    AdapterSpec, BackboneSpec, EMBEDDING_ROWS, Entry, Folder, Job, MANIFEST, MAX_FILE_BYTES, Manifest, Probe, Spec,
    Tensors,
};
use dubito::pipeline::{Page, Sentence};
use futures::executor::block_on;
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

struct Backbone {
    /// In `models/backbones.json`.
    name: &'static str,
    layer_bits: usize,
    /// Rounding the last layer shows most in the answers.
    last_layer_bits: usize,
    /// For each file of embeddings, the commonest tokens first. The last holds for the rest.
    embedding_bits: &'static [usize],
    /// The last one is the deepest.
    jobs: &'static [Job],
}

const SMALL: Backbone = Backbone {
    name: "small",
    layer_bits: 6,
    last_layer_bits: 7,
    embedding_bits: &[6, 5, 5, 4],
    jobs: &[Job::Extractor, Job::Selector, Job::Verifier],
};
const BASE: Backbone =
    Backbone { name: "base", layer_bits: 5, last_layer_bits: 6, embedding_bits: &[5, 4], jobs: &[Job::Second] };

#[derive(Clone, Copy, ValueEnum)]
enum Quality {
    Fast,
    Accurate,
}

#[derive(Parser)]
struct Packer {
    quality: Quality,
    /// The folder of the downloaded backbones
    backbones: PathBuf,
    /// The project's `models` folder
    models: PathBuf,
    /// The folder to write, which must not exist yet
    out: PathBuf,
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn depth_of(adapter: &Tensors) -> usize {
    (0..).take_while(|index| adapter.height(&format!("layer.{index}.query.spread")).is_ok()).count()
}

fn describe_adapter(job: Job, adapter: &Tensors) -> Result<AdapterSpec> {
    let layers = depth_of(adapter);
    Ok(AdapterSpec { job, layers, pooling: serde_json::from_value(json!(adapter.note("pooling")))?, probe: None })
}

/// Loads the pack, which proves it sound, and records what the last adapter of each backbone answers to a short input.
fn add_probes(spec: &mut Spec, folder: &Path) -> Result<()> {
    let models = block_on(Models::load(Cpu, Rc::new(Folder(folder.into())), Rc::new(Immediate)))?;
    let evidence = Sentence { page: Rc::new(Page::default()), text: "The lake is cold.".into() };
    let tokens = models.input.pair(&[evidence], &models.input.claim("The lake is hot.")?, MAX_TOKENS);
    for adapter in spec.backbones.iter_mut().filter_map(|backbone| backbone.adapters.last_mut()) {
        let logits = block_on(models.run(adapter.job, std::slice::from_ref(&tokens)))?.remove(0).logits;
        // Rounded, so that the last bits of a platform's floats do not change the pack's version.
        let logits = logits.iter().map(|logit| (logit * 10.0).round() / 10.0).collect();
        adapter.probe = Some(Probe { tokens: tokens.clone(), logits });
    }
    Ok(())
}

impl Packer {
    fn write(&self, name: &str, extension: &str, bytes: &[u8]) -> Result<Entry> {
        ensure!(bytes.len() <= MAX_FILE_BYTES, "{name} is over {MAX_FILE_BYTES} bytes");
        let entry = Entry::new(name, extension, bytes);
        fs::write(self.out.join(&entry.file), bytes)?;
        Ok(entry)
    }

    /// Adds its files to `files`. Only the `kept` word pieces get embeddings.
    fn write_backbone(
        &self,
        &Backbone { name, layer_bits, last_layer_bits, embedding_bits, jobs }: &Backbone,
        kept: &[usize],
        files: &mut Vec<Entry>,
    ) -> Result<BackboneSpec> {
        let source = self.backbones.join(name);
        let encoder = serde_json::from_slice(&read(&source.join("config.json"))?)?;
        let mut spec = BackboneSpec { name: name.into(), encoder, adapters: Vec::new() };
        let mut last = None;
        for &job in jobs {
            let adapter = Tensors::parse(read(&self.models.join(format!("adapters/{}.safetensors", job.name())))?)?;
            files.push(Entry {
                lazy: job.is_lazy(),
                ..self.write(job.name(), "safetensors", &shard::adapter(&adapter)?.bytes()?)?
            });
            spec.adapters.push(describe_adapter(job, &adapter)?);
            last = Some(adapter);
        }
        let deepest = last.context("a backbone has no adapter")?;

        let mut add = |name: &str, bytes: &[u8]| self.write(name, "safetensors", bytes).map(|entry| files.push(entry));
        let (backbone, config) = (Tensors::parse(read(&source.join("model.safetensors"))?)?, &spec.encoder);
        add(&spec.positions_name(), &shard::positions(&backbone, config)?.bytes()?)?;
        let depth = depth_of(&deepest);
        for index in 0..depth {
            let bits = if index + 1 == depth { last_layer_bits } else { layer_bits };
            add(&spec.layer_name(index), &shard::layer(&backbone, &deepest, config, index, bits)?.bytes()?)?;
        }
        let name = "deberta.embeddings.word_embeddings.weight";
        let embeddings = backbone.matrix(name, backbone.height(name)?, config.hidden_size)?;
        for (index, pieces) in kept.chunks(EMBEDDING_ROWS).enumerate() {
            let values = pieces.iter().flat_map(|&piece| embeddings.row(piece)).copied().collect();
            let bits = embedding_bits[index.min(embedding_bits.len() - 1)];
            let shard = shard::embeddings(&backbone, &Matrix { columns: config.hidden_size, values }, bits)?;
            add(&spec.embeddings_name(index), &shard.bytes()?)?;
        }
        Ok(spec)
    }

    fn publish(&self, spec: &Spec, files: &[Entry]) -> Result<Manifest> {
        let manifest = Manifest::new([&[self.write("spec", "json", &serde_json::to_vec(spec)?)?], files].concat());
        fs::write(self.out.join(MANIFEST), serde_json::to_vec_pretty(&manifest)?)?;
        Ok(manifest)
    }
}

fn main() -> Result<()> {
    let packer = Packer::parse();
    let Packer { quality, backbones, models, out } = &packer;
    let (name, parts) = match quality {
        Quality::Fast => ("fast", &[SMALL][..]),
        Quality::Accurate => ("accurate", &[SMALL, BASE][..]),
    };
    fs::create_dir(out).with_context(|| format!("cannot create {}", out.display()))?;
    let bits = read(&models.join("vocabulary.bin"))?;
    let kept: Vec<usize> = (0..bits.len() * 8).filter(|piece| bits[piece / 8] >> (piece % 8) & 1 == 1).collect();
    let tokenizer = shard::tokenizer(&read(&backbones.join("small/tokenizer.json"))?, &kept)?.bytes()?;
    let mut files = vec![packer.write("tokenizer", "safetensors", &tokenizer)?];
    let mut spec = Spec {
        vocabulary_size: kept.len(),
        backbones: parts.iter().map(|part| packer.write_backbone(part, &kept, &mut files)).collect::<Result<_>>()?,
        calibration: serde_json::from_slice(&read(&models.join(format!("calibration/{name}.json")))?)?,
    };

    let draft = packer.publish(&spec, &files)?;
    add_probes(&mut spec, out)?;
    fs::remove_file(out.join(&draft.entry("spec")?.file))?;
    let manifest = packer.publish(&spec, &files)?;
    let bytes: usize = manifest.files.iter().map(|entry| entry.bytes).sum();
    println!("{name} pack {}: {} files, {:.1} MB", manifest.version, manifest.files.len(), bytes as f64 / 1e6);
    Ok(())
}
