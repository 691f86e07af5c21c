//! The WebGPU back end: four shaders of our own on burn's wgpu runtime.
//!
//! Weights stay in 8 bits on the device, and activations are floats. Sizes are arguments and not constants, so a new
//! sequence length compiles nothing.

mod kernel;

use super::{Activation, Backend, HEAD_WIDTH, Linear, Matrix, Norm, Pooling, Queries};
use crate::error::{ErrorKind, Result};
use burn::backend::DispatchDevice;
use burn::cubecl::client::Client;
use burn::cubecl::server::Handle;
use burn::tensor::Device;
use bytemuck::Pod;
use kernel::Kernel;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

pub struct Gpu {
    client: Client,
    /// The shaders' arguments since the last read. Every layer of a batch repeats the first one's.
    arguments: RefCell<HashMap<[u32; 4], Handle>>,
}

pub struct Tensor {
    handle: Handle,
    rows: usize,
    columns: usize,
}

pub struct GpuLinear {
    /// `[inputs / 4][outputs]` words of four weights, so that neighbouring threads read neighbouring words.
    weights: Handle,
    /// The outputs' scales, their biases, then the inputs' scales.
    affine: Handle,
    outputs: usize,
}

pub struct GpuNorm {
    /// The scales, then the shifts.
    affine: Handle,
    epsilon: f32,
}

pub struct Layout {
    /// `[token, start, length, 0]` for each token.
    tokens: Handle,
    /// The same for the first token of each sequence.
    firsts: Handle,
    sequences: usize,
    buckets: Handle,
}

impl Gpu {
    /// burn takes one device for the life of a wasm instance, so call this once.
    pub async fn new() -> Result<Self> {
        let device = Device::wgpu_options().init_async().await;
        let device =
            device.map_err(|error| ErrorKind::DeviceUnavailable.because(format!("WebGPU did not start: {error}")))?;
        let DispatchDevice::Cube(device) = device.as_dispatch();
        Ok(Self { client: device.client(), arguments: RefCell::default() })
    }

    fn buffer<T: Pod>(&self, values: &[T]) -> Handle {
        self.client.create_from_slice(bytemuck::cast_slice(values))
    }

    /// Binds `arguments`, `inputs` and a new tensor of `[rows, columns]`, in that order, and runs the kernel.
    fn run(&self, kernel: Kernel, arguments: [u32; 4], inputs: &[&Handle], [rows, columns]: [usize; 2]) -> Tensor {
        let handle = self.client.empty(rows * columns * size_of::<f32>());
        let mut known = self.arguments.borrow_mut();
        let arguments = &*known.entry(arguments).or_insert_with(|| self.buffer(&arguments));
        let buffers = [arguments].into_iter().chain(inputs.iter().copied()).chain([&handle]);
        kernel.launch(&self.client, rows, columns, buffers);
        Tensor { handle, rows, columns }
    }
}

impl Backend for Gpu {
    type Tensor = Tensor;
    type Linear = GpuLinear;
    type Norm = GpuNorm;
    type Positions = Tensor;
    type Layout = Layout;

    const BATCH_TOKENS: usize = 2048;

    fn load_linear(&self, Linear { weight, bias, input_scales }: &Linear) -> GpuLinear {
        let outputs = weight.height();
        let mut words = vec![[0i8; 4]; weight.values.len() / 4];
        for output in 0..outputs {
            for (step, &word) in weight.row(output).as_chunks::<4>().0.iter().enumerate() {
                words[step * outputs + output] = word;
            }
        }
        GpuLinear {
            weights: self.buffer(&words),
            affine: self.buffer(&[&weight.scales[..], bias, input_scales].concat()),
            outputs,
        }
    }

    fn load_norm(&self, weights: &Norm) -> GpuNorm {
        GpuNorm { affine: self.buffer(&[&weights.scale[..], &weights.shift].concat()), epsilon: weights.epsilon }
    }

    fn load_positions(&self, embeddings: &Rc<Tensor>, project: &GpuLinear) -> Tensor {
        self.linear(embeddings, project, Activation::None)
    }

    fn upload(&self, rows: Matrix) -> Tensor {
        Tensor { handle: self.buffer(&rows.values), rows: rows.height(), columns: rows.columns }
    }

    fn layout(&self, lengths: &[usize], buckets: &[u32]) -> Layout {
        let (mut tokens, mut firsts) = (Vec::<[u32; 4]>::new(), Vec::new());
        for &length in lengths {
            let (start, length) = (tokens.len() as u32, length as u32);
            firsts.push([start, start, length, 0]);
            tokens.extend((start..start + length).map(|token| [token, start, length, 0]));
        }
        Layout {
            tokens: self.buffer(&tokens),
            firsts: self.buffer(&firsts),
            sequences: lengths.len(),
            buckets: self.buffer(buckets),
        }
    }

    fn linear(&self, x: &Tensor, weights: &GpuLinear, activation: Activation) -> Tensor {
        let arguments =
            [x.rows as u32, x.columns as u32, weights.outputs as u32, (activation == Activation::Gelu).into()];
        self.run(Kernel::Linear, arguments, &[&x.handle, &weights.weights, &weights.affine], [x.rows, weights.outputs])
    }

    fn attention(&self, projected: &Tensor, positions: &Tensor, layout: &Layout, queries: Queries) -> Tensor {
        let hidden = projected.columns / 3;
        let (queries, rows) = match queries {
            Queries::All => (&layout.tokens, projected.rows),
            Queries::First => (&layout.firsts, layout.sequences),
        };
        let arguments = [(hidden / HEAD_WIDTH) as u32, super::attention_scale().to_bits(), 0, 0];
        let inputs = [&projected.handle, &positions.handle, queries, &layout.buckets];
        self.run(Kernel::Attention, arguments, &inputs, [rows, hidden])
    }

    fn add_norm(&self, x: Tensor, residual: &Tensor, weights: &GpuNorm) -> Tensor {
        let arguments = [x.columns as u32, weights.epsilon.to_bits(), 0, 0];
        self.run(Kernel::AddNorm, arguments, &[&x.handle, &residual.handle, &weights.affine], [x.rows, x.columns])
    }

    fn pool(&self, x: &Tensor, layout: &Layout, pooling: Pooling) -> Tensor {
        let arguments = [x.columns as u32, (pooling == Pooling::Mean).into(), 0, 0];
        self.run(Kernel::Pool, arguments, &[&x.handle, &layout.firsts], [layout.sequences, x.columns])
    }

    async fn read(&self, x: Tensor) -> Result<Matrix> {
        self.arguments.borrow_mut().clear();
        let read = self.client.read_async(vec![x.handle]).await;
        let bytes = read.map_err(|error| ErrorKind::DeviceFailed.because(format!("The GPU failed: {error}")))?;
        let values = bytemuck::pod_collect_to_vec(&bytes[0][..x.rows * x.columns * size_of::<f32>()]);
        Ok(Matrix { columns: x.columns, values })
    }
}
