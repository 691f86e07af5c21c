//! A published backbone's tensors, renamed and quantized, as the pack's files.

use anyhow::Result;
use dubito::engine::cpu::math::normalize;
use dubito::engine::{Config, Matrix, QuantizedMatrix};
use dubito::pack::{Tensors, nibbles};
use half::f16;
use safetensors::tensor::{Dtype, TensorView};
use std::cmp::Reverse;

/// In four bits, one weight in so many is kept as a float. Rounding the few largest would cost more than all the rest.
const WEIGHTS_PER_OUTLIER: usize = 320;

#[derive(Clone, Copy)]
pub enum Bits {
    Four,
    Eight,
}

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

    fn quantized(&mut self, name: &str, matrix: &Matrix, bits: Bits) {
        let mut quantized = QuantizedMatrix::empty(matrix.columns);
        quantized.append(matrix);
        self.floats(format!("{name}.scales"), &[matrix.height()], &quantized.scales);
        let mut add = |part: &str, dtype: Dtype, bytes: Vec<u8>| {
            self.0.push((format!("{name}.{part}"), dtype, vec![matrix.height(), bytes.len() / matrix.height()], bytes));
        };
        match bits {
            Bits::Eight => add("weight", Dtype::I8, bytemuck::cast_vec(quantized.values)),
            Bits::Four => {
                let (ranges, codes) = nibbles::encode(&quantized);
                add("ranges", Dtype::U8, ranges);
                add("codes", Dtype::U8, codes);
            }
        }
    }

    /// Moves the largest weights out of `matrix`.
    fn take_outliers(&mut self, name: &str, matrix: &mut Matrix) {
        let values = &mut matrix.values;
        let mut places: Vec<u32> = (0..).take(values.len()).collect();
        places.sort_by_key(|&place| Reverse(values[place as usize].abs().to_bits()));
        places.truncate(values.len() / WEIGHTS_PER_OUTLIER);
        places.sort_unstable();
        let outliers: Vec<f32> = places.iter().map(|&place| std::mem::take(&mut values[place as usize])).collect();
        self.halves(format!("{name}.outliers"), &[places.len()], &outliers);
        self.0.push((format!("{name}.places"), Dtype::U32, vec![places.len()], bytemuck::cast_slice(&places).to_vec()));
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

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let views =
            self.0.iter().map(|(name, dtype, shape, data)| Ok((name, TensorView::new(*dtype, shape.clone(), data)?)));
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }
}

pub fn layer(backbone: &Tensors, config: &Config, index: usize, bits: Bits) -> Result<Shard> {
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
        if matches!(bits, Bits::Four) {
            shard.take_outliers(name, &mut weight);
        }
        shard.quantized(name, &weight, bits);
        shard.copy_vector(format!("{name}.bias"), backbone, format!("{prefix}.{source}.bias"))?;
    }
    shard.copy_norm("attention_norm", backbone, &format!("{prefix}.attention.output"))?;
    shard.copy_norm("output_norm", backbone, &format!("{prefix}.output"))?;
    Ok(shard)
}

pub fn positions(backbone: &Tensors, config: &Config) -> Result<Shard> {
    let shape = [2 * config.position_buckets, config.hidden_size];
    let mut positions = backbone.matrix("deberta.encoder.rel_embeddings.weight", shape[0], shape[1])?;
    let norm = backbone.norm("deberta.encoder.LayerNorm", config.hidden_size, config.layer_norm_eps)?;
    positions.rows_mut().for_each(|row| normalize(row, &norm));
    let mut shard = Shard::default();
    shard.halves("positions".into(), &shape, &positions.values);
    Ok(shard)
}

/// Each file of embeddings has their layer norm too, so that it can be read by itself.
pub fn embeddings(backbone: &Tensors, rows: &Matrix, bits: Bits) -> Result<Shard> {
    let mut shard = Shard::default();
    shard.quantized("embeddings", rows, bits);
    shard.copy_norm("embedding_norm", backbone, "deberta.embeddings")?;
    Ok(shard)
}
