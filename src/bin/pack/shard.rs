//! A published backbone's tensors and our adapters, renamed and quantized, as the pack's files.

use anyhow::{Context, Result};
use dubito::engine::cpu::math::{largest, normalize};
use dubito::engine::{Config, Matrix};
use dubito::pack::Tensors;
use dubito::pack::codes::Coded;
use half::f16;
use safetensors::tensor::{Dtype, TensorView};
use serde_json::Value;
use std::cmp::Reverse;

/// One weight in so many is kept as a float. Rounding the few largest would cost more than all the rest.
const WEIGHTS_PER_OUTLIER: usize = 640;
/// `[PAD]`, `[CLS]`, `[SEP]` and `[UNK]`.
const SPECIAL_PIECES: usize = 4;

/// The tensors of one file.
#[derive(Default)]
pub struct Shard(Vec<(String, Dtype, Vec<usize>, Vec<u8>)>);

impl Shard {
    fn floats(&mut self, name: String, shape: &[usize], values: &[f32]) {
        self.0.push((name, Dtype::F32, shape.to_vec(), bytemuck::cast_slice(values).to_vec()));
    }

    fn halves(&mut self, name: String, shape: &[usize], values: &[f32]) {
        let bytes = values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes());
        self.0.push((name, Dtype::F16, shape.to_vec(), bytes.collect()));
    }

    /// With one scale for all.
    fn eight_bits(&mut self, name: String, shape: &[usize], values: &[f32]) {
        let scale = largest(values).max(f32::MIN_POSITIVE) / 127.0;
        self.floats(format!("{name}.scale"), &[1], &[scale]);
        let bytes = values.iter().map(|value| (value / scale).round() as i8 as u8);
        self.0.push((name, Dtype::I8, shape.to_vec(), bytes.collect()));
    }

    fn coded(&mut self, name: &str, matrix: &Matrix, bits: usize) {
        let (Coded { scales, ranges, words, .. }, rows) = (Coded::encode(matrix, bits), matrix.height());
        self.halves(format!("{name}.scales"), &[rows], &scales);
        self.0.push((format!("{name}.ranges"), Dtype::U8, vec![rows, ranges.len() / rows], ranges));
        let shape = vec![rows, 4 * words.len() / rows];
        self.0.push((format!("{name}.codes"), Dtype::U32, shape, bytemuck::cast_slice(&words).to_vec()));
    }

    /// Moves the largest weights out of `matrix`.
    fn take_outliers(&mut self, name: &str, matrix: &mut Matrix) {
        let values = &mut matrix.values;
        let mut places: Vec<u32> = (0..).take(values.len()).collect();
        let count = values.len() / WEIGHTS_PER_OUTLIER;
        places.select_nth_unstable_by_key(count, |&place| (Reverse(values[place as usize].abs().to_bits()), place));
        places.truncate(count);
        places.sort_unstable();
        let outliers: Vec<f32> = places.iter().map(|&place| std::mem::take(&mut values[place as usize])).collect();
        self.halves(format!("{name}.outliers"), &[places.len()], &outliers);
        self.0.push((format!("{name}.places"), Dtype::U32, vec![places.len()], bytemuck::cast_slice(&places).to_vec()));
    }

    fn copy_vector(&mut self, name: String, source: &Tensors, source_name: String) -> Result<()> {
        let length = source.height(&source_name)?;
        self.halves(name, &[length], &source.vector(&source_name, length)?);
        Ok(())
    }

    fn copy_norm(&mut self, name: &str, source: &Tensors, source_name: &str) -> Result<()> {
        let mut copy =
            |part| self.copy_vector(format!("{name}.{part}"), source, format!("{source_name}.LayerNorm.{part}"));
        copy("weight").and(copy("bias"))
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let views =
            self.0.iter().map(|(name, dtype, shape, data)| Ok((name, TensorView::new(*dtype, shape.clone(), data)?)));
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }
}

/// `adapter` tells how large each input usually is. The weights of the larger ones are stored more finely.
pub fn layer(backbone: &Tensors, adapter: &Tensors, config: &Config, index: usize, bits: usize) -> Result<Shard> {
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
        let mut weight = backbone.matrix(&format!("{prefix}.{source}.weight"), outputs, inputs)?;
        let spread = adapter.vector(&format!("layer.{index}.{name}.spread"), inputs)?;
        let columns: Vec<f32> = spread.iter().map(|spread| f16::from_f32(spread.recip()).to_f32()).collect();
        weight.values.iter_mut().zip(columns.iter().cycle()).for_each(|(weight, scale)| *weight /= scale);
        shard.halves(format!("{name}.columns"), &[inputs], &columns);
        shard.take_outliers(name, &mut weight);
        shard.coded(name, &weight, bits);
        shard.copy_vector(format!("{name}.bias"), backbone, format!("{prefix}.{source}.bias"))?;
    }
    shard.copy_norm("attention_norm", backbone, &format!("{prefix}.attention.output"))?;
    shard.copy_norm("output_norm", backbone, &format!("{prefix}.output"))?;
    Ok(shard)
}

pub fn positions(backbone: &Tensors, config: &Config) -> Result<Shard> {
    let mut positions =
        backbone.matrix("deberta.encoder.rel_embeddings.weight", 2 * config.position_buckets, config.hidden_size)?;
    let norm = backbone.norm("deberta.encoder.LayerNorm", config.hidden_size, config.layer_norm_eps)?;
    positions.rows_mut().for_each(|row| normalize(row, &norm));
    let mut shard = Shard::default();
    shard.coded("positions", &positions, 8);
    Ok(shard)
}

/// Each file of embeddings has their layer norm too, so that it can be read by itself.
pub fn embeddings(backbone: &Tensors, rows: &Matrix, bits: usize) -> Result<Shard> {
    let mut shard = Shard::default();
    shard.coded("embeddings", rows, bits);
    shard.copy_norm("embedding_norm", backbone, "deberta.embeddings")?;
    Ok(shard)
}

/// Eight bits are plenty for the pooler, and for the low-rank factors, which are a small part of what they change.
pub fn adapter(source: &Tensors) -> Result<Shard> {
    let mut shard = Shard::default();
    for (name, shape) in source.shapes() {
        let values = source.floats(&name, shape)?;
        if [".up", ".down", "pooler.weight"].iter().any(|end| name.ends_with(end)) {
            shard.eight_bits(name, shape, &values);
        } else {
            shard.halves(name, shape, &values);
        }
    }
    Ok(shard)
}

/// The `kept` word pieces of a `tokenizer.json`.
pub fn tokenizer(json: &[u8], kept: &[usize]) -> Result<Shard> {
    let tokenizer: Value = serde_json::from_slice(json)?;
    let (mut pieces, mut scores) = (Vec::new(), Vec::new());
    for (id, &place) in kept.iter().enumerate() {
        let entry = &tokenizer["model"]["vocab"][place];
        let (piece, score) =
            entry[0].as_str().zip(entry[1].as_f64()).context("the tokenizer is not a Unigram model")?;
        // No word holds a space, so this keeps "[SEP]" in somebody's text from becoming the separator.
        pieces.push(format!("{}{piece}", if id < SPECIAL_PIECES { " " } else { "" }));
        scores.push(score as f32);
    }
    let (mut shard, text) = (Shard::default(), pieces.join("\n").into_bytes());
    shard.floats("scores".into(), &[scores.len()], &scores);
    shard.0.push(("pieces".into(), Dtype::U8, vec![text.len()], text));
    Ok(shard)
}
