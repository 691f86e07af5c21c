// y = activation(x · weightsᵀ + bias). A thread makes 4 rows by 4 outputs, and a workgroup 16 by 64.

struct Arguments { rows: u32, inputs: u32, outputs: u32, gelu: u32 }

@group(0) @binding(0) var<storage, read> arguments: Arguments;
@group(0) @binding(1) var<storage, read> x: array<vec4f>;
@group(0) @binding(2) var<storage, read> weights: array<vec4u>;
@group(0) @binding(3) var<storage, read> affine: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> y: array<vec4f>;

// erfc by Abramowitz and Stegun 7.1.26.
fn gelu(value: vec4f) -> vec4f {
    let z = abs(value) * 0.70710678;
    let t = 1.0 / (1.0 + 0.3275911 * z);
    let series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return max(value, vec4f(0.0)) - 0.5 * abs(value) * series * exp(-z * z);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let column = group.x * 16u + thread % 16u;
    let first = group.y * 16u + thread / 16u * 4u;
    if first >= arguments.rows {
        return;
    }
    let steps = arguments.inputs / 4u;
    let columns = arguments.outputs / 4u;
    let starts = min(first + vec4u(0u, 1u, 2u, 3u), vec4u(arguments.rows - 1u)) * steps;
    var sums = mat4x4f();
    for (var step = 0u; step < steps; step++) {
        let words = weights[step * columns + column];
        let scales = affine[2u * columns + step];
        let tile = mat4x4f(
            unpack4x8snorm(words.x) * scales,
            unpack4x8snorm(words.y) * scales,
            unpack4x8snorm(words.z) * scales,
            unpack4x8snorm(words.w) * scales,
        );
        sums += mat4x4f(
            x[starts.x + step] * tile,
            x[starts.y + step] * tile,
            x[starts.z + step] * tile,
            x[starts.w + step] * tile,
        );
    }
    // unpack4x8snorm divided by 127.
    let scale = affine[column] * 127.0;
    let bias = affine[columns + column];
    for (var row = 0u; row < min(4u, arguments.rows - first); row++) {
        var value = sums[row] * scale + bias;
        if arguments.gelu != 0u {
            value = gelu(value);
        }
        y[(first + row) * columns + column] = value;
    }
}
