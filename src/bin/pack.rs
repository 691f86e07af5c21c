//! Writes a model pack: prunes and quantizes the backbone, and adds the adapters.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dubito::clock::Immediate;
use dubito::engine::cpu::{Cpu, math::normalize};
use dubito::engine::{Config, MAX_TOKENS, Matrix, QuantizedMatrix};
use dubito::model::{Job, Models};
use dubito::pack::{
    AdapterSpec, EMBEDDING_ROWS, Entry, Folder, MANIFEST, MAX_FILE_BYTES, Manifest, Probe, Spec, Tensors,
    embeddings_name, layer_name,
};
use dubito::pipeline::{Page, Sentence};
use futures::executor::block_on;
use safetensors::tensor::{Dtype, TensorView};
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// `[PAD]`, `[CLS]`, `[SEP]` and `[UNK]`.
const SPECIAL_PIECES: usize = 4;

#[derive(Parser)]
struct Arguments {
    /// The folder of the downloaded backbone
    backbone: PathBuf,
    /// The project's `models` folder
    models: PathBuf,
    /// The folder to write, which must not exist yet
    out: PathBuf,
}

/// `models/calibration.json`.
#[derive(Deserialize)]
struct Calibration {
    dubious_from: f32,
}

/// The tensors of one file.
#[derive(Default)]
struct Shard(Vec<(String, Dtype, Vec<usize>, Vec<u8>)>);

impl Shard {
    fn floats(&mut self, name: String, shape: &[usize], values: &[f32]) {
        self.0.push((name, Dtype::F32, shape.to_vec(), bytemuck::cast_slice(values).to_vec()));
    }

    fn quantized(&mut self, name: &str, matrix: &Matrix) {
        let mut quantized = QuantizedMatrix::empty(matrix.columns);
        quantized.append(matrix);
        self.floats(format!("{name}.scales"), &[matrix.height()], &quantized.scales);
        let shape = vec![matrix.height(), matrix.columns];
        self.0.push((format!("{name}.weight"), Dtype::I8, shape, bytemuck::cast_vec(quantized.values)));
    }

    fn copy_vector(&mut self, name: String, source: &Tensors, source_name: String) -> Result<()> {
        let length = source.height(&source_name)?;
        self.floats(name, &[length], &source.vector(&source_name, length)?);
        Ok(())
    }

    fn copy_norm(&mut self, name: &str, source: &Tensors, source_name: &str) -> Result<()> {
        let mut copy =
            |part| self.copy_vector(format!("{name}.{part}"), source, format!("{source_name}.LayerNorm.{part}"));
        copy("weight").and(copy("bias"))
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let views =
            self.0.iter().map(|(name, dtype, shape, data)| Ok((name, TensorView::new(*dtype, shape.clone(), data)?)));
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn layer(backbone: &Tensors, config: &Config, index: usize) -> Result<Shard> {
    let (hidden, wide) = (config.hidden_size, config.intermediate_size);
    let prefix = format!("deberta.encoder.layer.{index}");
    let mut shard = Shard::default();
    for (name, source, outputs, inputs) in [
        ("query", "attention.self.query_proj", hidden, hidden),
        ("key", "attention.self.key_proj", hidden, hidden),
        ("value", "attention.self.value_proj", hidden, hidden),
        ("mix", "attention.output.dense", hidden, hidden),
        ("expand", "intermediate.dense", wide, hidden),
        ("contract", "output.dense", hidden, wide),
    ] {
        shard.quantized(name, &backbone.matrix(&format!("{prefix}.{source}.weight"), outputs, inputs)?);
        shard.copy_vector(format!("{name}.bias"), backbone, format!("{prefix}.{source}.bias"))?;
    }
    shard.copy_norm("attention_norm", backbone, &format!("{prefix}.attention.output"))?;
    shard.copy_norm("output_norm", backbone, &format!("{prefix}.output"))?;
    Ok(shard)
}

fn shared(backbone: &Tensors, config: &Config) -> Result<Shard> {
    let shape = [2 * config.position_buckets, config.hidden_size];
    let mut positions = backbone.matrix("deberta.encoder.rel_embeddings.weight", shape[0], shape[1])?;
    let norm = backbone.norm("deberta.encoder.LayerNorm", config.hidden_size, config.layer_norm_eps)?;
    positions.rows_mut().for_each(|row| normalize(row, &norm));
    let mut shard = Shard::default();
    shard.floats("positions".into(), &shape, &positions.values);
    shard.copy_norm("embedding_norm", backbone, "deberta.embeddings")?;
    Ok(shard)
}

fn tokenizer(original: &[u8], kept: &[usize]) -> Result<Vec<u8>> {
    let mut tokenizer: Value = serde_json::from_slice(original)?;
    let mut pieces: Vec<Value> = kept.iter().map(|&piece| tokenizer["model"]["vocab"][piece].take()).collect();
    // No word holds a space, so this keeps "[SEP]" in somebody's text from becoming the separator.
    for piece in &mut pieces[..SPECIAL_PIECES] {
        piece[0] = json!(format!(" {}", piece[0].as_str().context("a piece is not a string")?));
    }
    tokenizer["model"]["vocab"] = pieces.into();
    let normalizers = tokenizer["normalizer"]["normalizers"].as_array().context("the tokenizer has no normalizers")?;
    let normalizer =
        normalizers.iter().find(|step| step["type"] == "Precompiled").context("it is not SentencePiece's")?;
    Ok(serde_json::to_vec(&json!({ "normalizer": normalizer, "model": tokenizer["model"] }))?)
}

fn describe_adapter(bytes: &[u8]) -> Result<AdapterSpec> {
    let adapter = Tensors::parse(bytes.to_vec())?;
    let layers = (0..).take_while(|index| adapter.height(&format!("layer.{index}.query.down")).is_ok()).count();
    Ok(AdapterSpec { layers, pooling: serde_json::from_value(json!(adapter.note("pooling")))? })
}

/// Loads the pack, which proves it sound, and records what it answers to one short input.
fn probe(folder: &Path) -> Result<Probe> {
    let models = block_on(Models::load(Cpu, &Folder(folder.into()), Rc::new(Immediate)))?;
    let evidence = Sentence { page: Rc::new(Page::default()), text: "The lake is cold.".into() };
    let tokens = models.input.pair(&[evidence], &models.input.claim("The lake is hot.")?, MAX_TOKENS)?;
    let logits = block_on(models.run(Job::Verifier, std::slice::from_ref(&tokens)))?.remove(0).logits;
    // Rounded, so that the last bits of a platform's floats do not change the pack's version.
    Ok(Probe { tokens, logits: logits.iter().map(|logit| (logit * 10.0).round() / 10.0).collect() })
}

fn main() -> Result<()> {
    let Arguments { backbone: source, models, out } = Arguments::parse();
    fs::create_dir(&out).with_context(|| format!("cannot create {}", out.display()))?;
    let write = |name: &str, extension: &str, bytes: &[u8]| -> Result<Entry> {
        ensure!(bytes.len() <= MAX_FILE_BYTES, "{name} is over {MAX_FILE_BYTES} bytes");
        let entry = Entry::new(name, extension, bytes);
        fs::write(out.join(&entry.file), bytes)?;
        Ok(entry)
    };

    let config: Config = serde_json::from_slice(&read(&source.join("config.json"))?)?;
    let backbone = Tensors::parse(read(&source.join("model.safetensors"))?)?;
    let bits = read(&models.join("vocabulary.bin"))?;
    let kept: Vec<usize> = (0..bits.len() * 8).filter(|piece| bits[piece / 8] >> (piece % 8) & 1 == 1).collect();
    let selector = read(&models.join("adapters/selector.safetensors"))?;
    let verifier = read(&models.join("adapters/verifier.safetensors"))?;
    let Calibration { dubious_from } = serde_json::from_slice(&read(&models.join("calibration.json"))?)?;

    let mut files = vec![
        write("tokenizer", "json", &tokenizer(&read(&source.join("tokenizer.json"))?, &kept)?)?,
        write("shared", "safetensors", &shared(&backbone, &config)?.bytes()?)?,
        write("selector", "safetensors", &selector)?,
        write("verifier", "safetensors", &verifier)?,
    ];
    for index in 0..config.num_hidden_layers {
        files.push(write(&layer_name(index), "safetensors", &layer(&backbone, &config, index)?.bytes()?)?);
    }
    let name = "deberta.embeddings.word_embeddings.weight";
    let embeddings = backbone.matrix(name, backbone.height(name)?, config.hidden_size)?;
    for (index, pieces) in kept.chunks(EMBEDDING_ROWS).enumerate() {
        let values = pieces.iter().flat_map(|&piece| embeddings.row(piece)).copied().collect();
        let mut shard = Shard::default();
        shard.quantized("embeddings", &Matrix { columns: config.hidden_size, values });
        files.push(write(&embeddings_name(index), "safetensors", &shard.bytes()?)?);
    }

    let publish = |spec: &Spec| -> Result<Manifest> {
        let manifest =
            Manifest::new([&[write("spec", "json", &serde_json::to_vec_pretty(spec)?)?], &files[..]].concat());
        fs::write(out.join(MANIFEST), serde_json::to_vec_pretty(&manifest)?)?;
        Ok(manifest)
    };
    let (selector, verifier) = (describe_adapter(&selector)?, describe_adapter(&verifier)?);
    let mut spec = Spec { encoder: config, vocabulary_size: kept.len(), selector, verifier, dubious_from, probe: None };
    let draft = publish(&spec)?;
    spec.probe = Some(probe(&out)?);
    fs::remove_file(out.join(&draft.entry("spec")?.file))?;
    let manifest = publish(&spec)?;
    let bytes: usize = manifest.files.iter().map(|entry| entry.bytes).sum();
    println!("pack {}: {} files, {:.1} MB", manifest.version, manifest.files.len(), bytes as f64 / 1e6);
    Ok(())
}
