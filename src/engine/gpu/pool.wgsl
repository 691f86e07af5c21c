// Each sequence's first row, or the mean of its rows.

struct Arguments { columns: u32, mean: u32 }
struct Sequence { token: u32, start: u32, length: u32, spare: u32 }

@group(0) @binding(0) var<storage, read> arguments: Arguments;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read> sequences: array<Sequence>;
@group(0) @binding(3) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let sequence = sequences[id.y];
    let count = select(1u, sequence.length, arguments.mean != 0u);
    var sum = 0.0;
    for (var row = sequence.start; row < sequence.start + count; row++) {
        sum += x[row * arguments.columns + id.x];
    }
    y[id.y * arguments.columns + id.x] = sum / f32(count);
}
