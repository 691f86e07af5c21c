//! The shaders, and how each divides its output among workgroups.

use crate::engine::{HEAD_WIDTH, MAX_TOKENS};
use burn::cubecl::client::Client;
use burn::cubecl::prelude::{CubeCount, KernelId};
use burn::cubecl::server::{Handle, KernelArguments};
use burn_wgpu::{CubeDim, KernelSource, SourceKernel, SourceTemplate};

/// Threads in a workgroup. In attention each makes one dimension of a head.
const THREADS: usize = HEAD_WIDTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Linear,
    Attention,
    AddNorm,
    Pool,
}

impl Kernel {
    /// Runs the shader for an output of `rows` by `columns`.
    pub fn launch<'a>(self, client: &Client, rows: usize, columns: usize, buffers: impl Iterator<Item = &'a Handle>) {
        let [across, down] = match self {
            Self::Linear => [columns / THREADS, rows.div_ceil(16)],
            Self::Attention | Self::Pool => [columns / THREADS, rows],
            Self::AddNorm => [1, rows],
        };
        client.launch(
            Box::new(SourceKernel::new(self, CubeDim::new_1d(THREADS as u32))),
            CubeCount::Static(across as u32, down as u32, 1),
            KernelArguments::new().with_buffers(buffers.map(|handle| handle.clone().binding()).collect()),
        );
    }
}

impl KernelSource for Kernel {
    fn source(&self) -> SourceTemplate {
        let shader = match self {
            Self::Linear => include_str!("linear.wgsl"),
            Self::Attention => include_str!("attention.wgsl"),
            Self::AddNorm => include_str!("add_norm.wgsl"),
            Self::Pool => include_str!("pool.wgsl"),
        };
        SourceTemplate::new(format!("const THREADS = {THREADS}u;\nconst MAX_TOKENS = {MAX_TOKENS}u;\n{shader}"))
    }

    fn id(&self) -> KernelId {
        KernelId::new::<Self>().info(*self)
    }

    fn lang(&self) -> &'static str {
        "wgsl"
    }
}
