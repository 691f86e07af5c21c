//! The CPU back end's operations against their plain definitions, on seeded random shapes.

use dubito::engine::cpu::{Cpu, math};
use dubito::engine::{
    Activation, Backend, Config, HEAD_WIDTH, Linear, MAX_TOKENS, Matrix, QuantizedMatrix, Queries, RUN,
};
use fastrand::Rng;
use std::rc::Rc;

fn random_matrix(random: &mut Rng, rows: usize, columns: usize) -> Matrix {
    Matrix { columns, values: (0..rows * columns).map(|_| random.f32() * 2.0 - 1.0).collect() }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn a_linear_layer_is_within_quantization_error_for_each_token() {
    let mut random = Rng::with_seed(1);
    for _ in 0..30 {
        let (rows, inputs, outputs) = (random.usize(1..70), 64 * random.usize(1..4), 64 * random.usize(1..3));
        let (weights, mut x) = (random_matrix(&mut random, outputs, inputs), random_matrix(&mut random, rows, inputs));
        // Tokens of very different sizes must not disturb each other, and one may be all zeros.
        let sizes: Vec<f32> = (0..rows).map(|_| [0.0, 0.001, 1.0, 1000.0][random.usize(..4)]).collect();
        x.rows_mut().zip(&sizes).for_each(|(row, size)| row.iter_mut().for_each(|value| *value *= size));
        let mut layer = Linear {
            weight: QuantizedMatrix::empty(inputs),
            bias: random_matrix(&mut random, 1, outputs).values,
            input_scales: vec![0.5; inputs],
        };
        layer.weight.append(&weights);
        let y = Cpu.linear(&x, &Cpu.load_linear(&layer), Activation::None);
        for ((x, y), size) in x.rows().zip(y.rows()).zip(&sizes) {
            for (output, (bias, y)) in layer.bias.iter().zip(y).enumerate() {
                let step = layer.weight.scales[output];
                let rounded: Vec<f32> =
                    layer.weight.row(output).iter().map(|&weight| step * f32::from(weight)).collect();
                assert!(
                    step < 0.04 && rounded.iter().zip(weights.row(output)).all(|(a, b)| (a - b).abs() < 0.501 * step)
                );
                let error = (0.5 * dot(x, &rounded) + bias - y).abs();
                assert!(error <= size * 0.0075 * (inputs as f32).sqrt() + 1e-6, "{error} at size {size}");
            }
        }
    }
}

#[test]
fn attention_follows_its_definition_in_a_batch_of_any_lengths() {
    let config = Config {
        hidden_size: 2 * HEAD_WIDTH,
        intermediate_size: 64,
        num_hidden_layers: 1,
        position_buckets: 50,
        max_position_embeddings: 100,
        layer_norm_eps: 1e-7,
    };
    let (hidden, buckets, mut random) = (config.hidden_size, config.buckets(), Rng::with_seed(2));
    for _ in 0..12 {
        let lengths: Vec<usize> =
            (0..random.usize(1..5)).map(|_| [1, 2, random.usize(3..80)][random.usize(..3)]).collect();
        let tokens = random_matrix(&mut random, lengths.iter().sum(), 3 * hidden);
        let embeddings = Rc::new(random_matrix(&mut random, 2 * config.position_buckets, hidden));
        let mut project = Linear {
            weight: QuantizedMatrix::empty(hidden),
            bias: vec![0.0; 3 * hidden],
            input_scales: vec![0.1; hidden],
        };
        project.weight.append(&random_matrix(&mut random, 3 * hidden, hidden));
        let project = Cpu.load_linear(&project);
        let positions = Cpu.linear(&embeddings, &project, Activation::None);
        let loaded = Cpu.load_positions(&embeddings, &project);
        // A short sequence first, so that the positions are computed in parts.
        Cpu.attention(&tokens, &loaded, &Cpu.layout(&[1], &buckets), Queries::All);
        let attend = |queries| Cpu.attention(&tokens, &loaded, &Cpu.layout(&lengths, &buckets), queries);
        let (all, firsts) = (attend(Queries::All), attend(Queries::First));
        let mut start = 0;
        for (sequence, &length) in lengths.iter().enumerate() {
            assert_eq!(firsts.row(sequence), all.row(start));
            for (i, head) in (0..length).flat_map(|i| [(i, 0), (i, HEAD_WIDTH)]) {
                let part = |matrix: &Matrix, row: usize, part: usize| {
                    matrix.row(row)[part * hidden + head..][..HEAD_WIDTH].to_vec()
                };
                let weight = |j: usize| {
                    let bucket = buckets[MAX_TOKENS - 1 + i - j] as usize;
                    let (query, key) = (part(&tokens, start + i, 0), part(&tokens, start + j, 1));
                    let score = dot(&query, &key)
                        + dot(&query, &part(&positions, bucket, 1))
                        + dot(&key, &part(&positions, bucket, 0));
                    (score / (3.0 * HEAD_WIDTH as f32).sqrt()).exp()
                };
                let weights: Vec<f32> = (0..length).map(weight).collect();
                for dimension in head..head + HEAD_WIDTH {
                    let values: Vec<f32> = (0..length).map(|j| tokens.row(start + j)[2 * hidden + dimension]).collect();
                    let expected = dot(&weights, &values) / weights.iter().sum::<f32>();
                    assert!((all.row(start + i)[dimension] - expected).abs() < 1e-3, "lengths {lengths:?}");
                }
            }
            start += length;
        }
    }
}

#[test]
fn a_run_of_weights_cannot_overflow_sixteen_bits() {
    let mut random = Rng::with_seed(3);
    for shift in [0.0, 0.5, -1.0, 100.0] {
        let (mut weights, mut quantized) = (random_matrix(&mut random, 200, 64), QuantizedMatrix::empty(64));
        weights.values.iter_mut().for_each(|weight| *weight += shift);
        quantized.append(&weights);
        for (run, sign) in quantized.values.chunks(RUN).flat_map(|run| [(run, 1), (run, -1)]) {
            let worst: i32 = run.iter().map(|&weight| 127 * (sign * i32::from(weight)).max(0)).sum();
            assert!(worst <= i16::MAX.into(), "{run:?}");
        }
    }
}

#[test]
fn gelu_has_its_tabulated_values() {
    let mut values = [-1e4, -5.0, -2.0, -0.5, 0.0, 1.0, 3.0, 100.0];
    math::gelu(&mut values);
    for (got, expected) in values.into_iter().zip([0.0, 0.0, -0.0455, -0.154_27, 0.0, 0.841_34, 2.995_95, 100.0]) {
        assert!((got - expected).abs() < 3e-4, "{got} for {expected}");
    }
}
