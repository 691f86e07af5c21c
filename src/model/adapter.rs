//! A low-rank adapter, merged into the backbone's weights as they load so that it costs nothing afterwards.

use crate::engine::cpu::fixed::{MAX_DEPTH, Pairs, Panel, TILE_ROWS};
use crate::engine::cpu::math::{dot, gelu};
use crate::engine::{Config, LayerWeights, Linear, Matrix, QuantizedMatrix};
use crate::error::Result;
use crate::pack::codes::Coded;
use crate::pack::{Tensors, damaged};

/// Layer `index` of the backbone with the adapter added.
pub fn merge_layer(config: &Config, base: &Tensors, adapter: &Tensors, index: usize) -> Result<LayerWeights> {
    let (hidden, wide) = (config.hidden_size, config.intermediate_size);
    let linear = |names: &[&str], outputs: usize, inputs: usize| -> Result<Linear> {
        // Stacked layers read the same input. Of the three projections, only the last never reads positions too.
        let spread = adapter.vector(&format!("layer.{index}.{}.spread", names[names.len() - 1]), inputs)?;
        let input_scales = spread.iter().map(|spread| spread.recip()).collect();
        let mut merged = Linear { weight: QuantizedMatrix::empty(inputs), bias: Vec::new(), input_scales };
        merged.weight.values.reserve_exact(names.len() * outputs * inputs);
        for name in names {
            let [down, up] = ["down", "up"].map(|part| format!("layer.{index}.{name}.{part}"));
            let change = match adapter.height(&down) {
                Ok(rank) if rank % 8 == 0 && rank <= MAX_DEPTH => {
                    Some([adapter.matrix(&up, outputs, rank)?, adapter.matrix(&down, rank, inputs)?])
                }
                Ok(rank) => return Err(damaged(format!("an adapter has rank {rank}"))),
                // An adapter may leave the lower layers as they are.
                Err(_) => None,
            };
            let stored = Stored {
                codes: base.coded(name, outputs, inputs)?,
                outliers: base.outliers(name)?,
                columns: base.vector(&format!("{name}.columns"), inputs)?,
            };
            merge(&stored, change, &spread, &mut merged.weight);
            merged.bias.extend(base.vector(&format!("{name}.bias"), outputs)?);
        }
        Ok(merged)
    };
    Ok(LayerWeights {
        project: linear(&["query", "key", "value"], hidden, hidden)?,
        mix: linear(&["mix"], hidden, hidden)?,
        attention_norm: base.norm("attention_norm", hidden, config.layer_norm_eps)?,
        expand: linear(&["expand"], wide, hidden)?,
        contract: linear(&["contract"], hidden, wide)?,
        output_norm: base.norm("output_norm", hidden, config.layer_norm_eps)?,
    })
}

/// A backbone's matrix, as the pack holds it.
struct Stored {
    codes: Coded,
    /// They replace the codes at their places.
    outliers: Vec<(usize, f32)>,
    /// Multiplies each column of both.
    columns: Vec<f32>,
}

/// Appends `stored + up × down` to `merged`, with each column times its `spread`. It takes a few rows at a time, so that
/// the floats never fill memory.
fn merge(stored: &Stored, change: Option<[Matrix; 2]>, spread: &[f32], merged: &mut QuantizedMatrix) {
    let (base, columns, mut outliers) = (&stored.codes, stored.codes.columns, stored.outliers.iter().peekable());
    let (mut rows, mut original) = (Matrix::zeros(TILE_ROWS, columns), vec![0.0; columns]);
    let factors = change.map(|[up, down]| {
        let (mut left, mut right) = (Pairs::default(), Pairs::default());
        left.left(Panel::whole(&up));
        right.right(Panel::whole(&down));
        (left, right)
    });
    for first in (0..base.height()).step_by(TILE_ROWS) {
        match &factors {
            Some((up, down)) => up.multiply(first, down, 0..columns, &mut rows.values, columns),
            None => rows.values.fill(0.0),
        }
        for (offset, row) in rows.rows_mut().enumerate() {
            base.decode_row(first + offset, &mut original);
            while let Some((place, weight)) = outliers.next_if(|(place, _)| place / columns == first + offset) {
                original[place % columns] = *weight;
            }
            for (((value, original), scale), spread) in row.iter_mut().zip(&original).zip(&stored.columns).zip(spread) {
                *value = (*value + original * scale) * spread;
            }
        }
        merged.append(&rows);
    }
}

struct Dense {
    weight: Matrix,
    bias: Vec<f32>,
}

impl Dense {
    fn load(adapter: &Tensors, name: &str, outputs: usize, inputs: usize) -> Result<Self> {
        let weight = adapter.matrix(&format!("{name}.weight"), outputs, inputs)?;
        Ok(Self { weight, bias: adapter.vector(&format!("{name}.bias"), outputs)? })
    }

    fn apply(&self, x: &[f32]) -> Vec<f32> {
        self.weight.rows().zip(&self.bias).map(|(weights, bias)| dot(weights, x) + bias).collect()
    }
}

/// From a vector to logits. It is tiny and its noise would go straight into the scores, so it computes in floats.
pub struct Head {
    pooler: Dense,
    /// Makes it a highway head: how much of each of the pooler's outputs replaces its input.
    gate: Option<Dense>,
    classifier: Dense,
}

impl Head {
    pub fn load(adapter: &Tensors, hidden: usize, outputs: usize) -> Result<Self> {
        let square = |name| Dense::load(adapter, name, hidden, hidden);
        let gate = adapter.height("gate.weight").is_ok().then(|| square("gate")).transpose()?;
        Ok(Self { pooler: square("pooler")?, gate, classifier: Dense::load(adapter, "classifier", outputs, hidden)? })
    }

    pub fn logits(&self, vector: &[f32]) -> Vec<f32> {
        let mut hidden = self.pooler.apply(vector);
        gelu(&mut hidden);
        for ((hidden, input), gate) in hidden.iter_mut().zip(vector).zip(self.gate.iter().flat_map(|g| g.apply(vector)))
        {
            *hidden = input + sigmoid(gate) * (*hidden - input);
        }
        self.classifier.apply(&hidden)
    }
}

pub fn sigmoid(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}
