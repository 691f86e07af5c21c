//! Reads a safetensors file. Every shape is checked, so that the engine can trust its weights.

use super::codes::{BITS, Coded, GROUP};
use super::damaged;
use crate::engine::{Matrix, Norm};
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

    /// Each tensor's name and shape, in the file's order.
    pub fn shapes(&self) -> impl Iterator<Item = (String, &[usize])> {
        self.header
            .offset_keys()
            .into_iter()
            .filter_map(|name| self.header.info(&name).map(|info| (name, &info.shape[..])))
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

    /// 8-bit integers have one `name.scale`.
    pub fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        match self.data(name, shape)? {
            (Dtype::F32, data) => Ok(bytemuck::pod_collect_to_vec(data)),
            (Dtype::F16, data) => {
                Ok(data.as_chunks().0.iter().map(|&pair| f16::from_le_bytes(pair).to_f32()).collect())
            }
            (Dtype::I8, data) => {
                let scale =
                    self.typed(&format!("{name}.scale"), Dtype::F32, &[1]).map(bytemuck::pod_read_unaligned::<f32>)?;
                Ok(data.iter().map(|&byte| f32::from(byte as i8) * scale).collect())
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

    fn typed(&self, name: &str, dtype: Dtype, shape: &[usize]) -> Result<&[u8]> {
        match self.data(name, shape)? {
            (found, data) if found == dtype => Ok(data),
            (other, _) => Err(damaged(format!("{name} holds {other} and not {dtype}"))),
        }
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        str::from_utf8(self.typed(name, Dtype::U8, &[self.height(name)?])?).map_err(damaged)
    }

    /// `name.scales`, `name.ranges` and `name.codes`, whose size tells how many bits a weight has.
    pub fn coded(&self, name: &str, rows: usize, columns: usize) -> Result<Coded> {
        let [scales, ranges, codes] = ["scales", "ranges", "codes"].map(|part| format!("{name}.{part}"));
        let words = |bits: usize| Some((bits, self.typed(&codes, Dtype::U32, &[rows, columns / 32 * bits]).ok()?));
        let (bits, words) = BITS
            .into_iter()
            .find_map(words)
            .ok_or_else(|| damaged(format!("it lacks {codes} for {rows} by {columns} weights")))?;
        let (scales, ranges) = (self.vector(&scales, rows)?, self.typed(&ranges, Dtype::U8, &[rows, columns / GROUP])?);
        Ok(Coded { columns, bits, scales, ranges: ranges.to_vec(), words: bytemuck::pod_collect_to_vec(words) })
    }

    /// The weights that `name` keeps as floats, if any, each with its place in the matrix. Places ascend.
    pub fn outliers(&self, name: &str) -> Result<Vec<(usize, f32)>> {
        let Ok(count) = self.height(&format!("{name}.outliers")) else { return Ok(Vec::new()) };
        let places = self.typed(&format!("{name}.places"), Dtype::U32, &[count])?;
        let places = places.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes) as usize);
        Ok(places.zip(self.vector(&format!("{name}.outliers"), count)?).collect())
    }

    /// `name.weight` and `name.bias`.
    pub fn norm(&self, name: &str, length: usize, epsilon: f32) -> Result<Norm> {
        let scale = self.vector(&format!("{name}.weight"), length)?;
        Ok(Norm { scale, shift: self.vector(&format!("{name}.bias"), length)?, epsilon })
    }
}
