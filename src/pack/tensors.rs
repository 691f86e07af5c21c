//! Reads a safetensors file. Every shape is checked, so that the engine can trust its weights.

use super::{damaged, nibbles};
use crate::engine::{Matrix, Norm, QuantizedMatrix};
use crate::error::Result;
use half::f16;
use safetensors::tensor::{Dtype, Metadata, SafeTensors};

pub struct Tensors {
    bytes: Vec<u8>,
    /// Where the data follows the header.
    start: usize,
    header: Metadata,
}

impl Tensors {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let (length, header) = SafeTensors::read_metadata(&bytes).map_err(damaged)?;
        Ok(Self { bytes, start: size_of::<u64>() + length, header })
    }

    pub fn note(&self, key: &str) -> Option<&str> {
        self.header.metadata().as_ref()?.get(key).map(String::as_str)
    }

    /// The length of a tensor's first side.
    pub fn height(&self, name: &str) -> Result<usize> {
        let height = self.header.info(name).and_then(|info| info.shape.first().copied());
        height.filter(|&height| height > 0).ok_or_else(|| damaged(format!("it lacks {name}")))
    }

    fn data(&self, name: &str, shape: &[usize]) -> Result<(Dtype, &[u8])> {
        let info = self.header.info(name).filter(|info| info.shape == shape);
        let info = info.ok_or_else(|| damaged(format!("it lacks {name} of shape {shape:?}")))?;
        Ok((info.dtype, &self.bytes[self.start..][info.data_offsets.0..info.data_offsets.1]))
    }

    fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        match self.data(name, shape)? {
            (Dtype::F32, data) => Ok(bytemuck::pod_collect_to_vec(data)),
            (Dtype::F16, data) => {
                Ok(data.as_chunks().0.iter().map(|&pair| f16::from_le_bytes(pair).to_f32()).collect())
            }
            (other, _) => Err(damaged(format!("{name} holds {other} and not floats"))),
        }
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.floats(name, &[length])
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        Ok(Matrix { columns, values: self.floats(name, &[rows, columns])? })
    }

    /// `name.scales`, with `name.weight` in 8 bits, or with `name.ranges` and `name.codes` in 4.
    pub fn quantized(&self, name: &str, rows: usize, columns: usize) -> Result<QuantizedMatrix> {
        let scales = self.vector(&format!("{name}.scales"), rows)?;
        let bytes =
            |part: &str, dtype: Dtype, width: usize| match self.data(&format!("{name}.{part}"), &[rows, width])? {
                (found, data) if found == dtype => Ok(data),
                (other, _) => Err(damaged(format!("{name}.{part} holds {other} and not {dtype}"))),
            };
        let values = if self.header.info(&format!("{name}.codes")).is_some() {
            nibbles::decode(
                bytes("ranges", Dtype::U8, columns / nibbles::GROUP)?,
                bytes("codes", Dtype::U8, columns / 2)?,
            )
        } else {
            bytemuck::cast_slice(bytes("weight", Dtype::I8, columns)?).to_vec()
        };
        Ok(QuantizedMatrix { columns, values, scales })
    }

    /// The weights that `name` keeps as floats, if any, each with its place in the matrix. Places ascend.
    pub fn outliers(&self, name: &str) -> Result<Vec<(usize, f32)>> {
        let Ok(count) = self.height(&format!("{name}.outliers")) else { return Ok(Vec::new()) };
        let (Dtype::U32, places) = self.data(&format!("{name}.places"), &[count])? else {
            return Err(damaged(format!("{name}.places does not hold U32")));
        };
        let places = places.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes) as usize);
        Ok(places.zip(self.vector(&format!("{name}.outliers"), count)?).collect())
    }

    /// `name.weight` and `name.bias`.
    pub fn norm(&self, name: &str, length: usize, epsilon: f32) -> Result<Norm> {
        let scale = self.vector(&format!("{name}.weight"), length)?;
        Ok(Norm { scale, shift: self.vector(&format!("{name}.bias"), length)?, epsilon })
    }
}
