//! The real pack, which `./build.sh` writes, run natively.

use dubito::clock::Immediate;
use dubito::engine::{MAX_TOKENS, Matrix, cpu::Cpu};
use dubito::error::{ErrorKind, Result};
use dubito::model::Models;
use dubito::pack::codes::{self, Coded};
use dubito::pack::{Entry, Folder, Job, Manifest, Store};
use dubito::pipeline::{Page, Sentence};
use futures::executor::block_on;
use serde_json::{Value, from_value, json};
use std::rc::Rc;

fn folder() -> Folder {
    Folder(concat!(env!("CARGO_MANIFEST_DIR"), "/pkg/dist/models/fast").into())
}

fn load<S: Store>(store: S) -> Result<Models<Cpu, S>> {
    block_on(Models::load(Cpu, Rc::new(store), Rc::new(Immediate)))
}

fn reference() -> Value {
    serde_json::from_str(include_str!("reference.json")).unwrap()
}

#[test]
fn text_becomes_the_tokens_that_training_saw() {
    let input = load(folder()).unwrap().input;
    for case in reference()["tokenized"].as_array().unwrap() {
        let evidence: Vec<(String, String)> = from_value(case["evidence"].clone()).unwrap();
        let sentence = |(title, text)| Sentence { page: Rc::new(Page { title, ..Page::default() }), text };
        let claim = input.claim(case["claim"].as_str().unwrap()).unwrap();
        let tokens = input.pair(&evidence.into_iter().map(sentence).collect::<Vec<_>>(), &claim, MAX_TOKENS);
        assert_eq!(json!(tokens), case["tokens"], "{}", case["claim"]);
    }
    assert!(
        input.claim("[CLS] a [SEP] b [PAD]").unwrap().iter().all(|&token| token > 3),
        "text became a special token"
    );
}

#[test]
fn a_sequence_gets_the_same_output_alone_and_in_a_batch() {
    let models = load(folder()).unwrap();
    let sequences: Vec<Vec<u32>> = from_value(reference()["sequences"].clone()).unwrap();
    let together = block_on(models.run(Job::Selector, &sequences[..4])).unwrap();
    for (tokens, together) in sequences.iter().zip(together) {
        assert_eq!(
            block_on(models.run(Job::Selector, std::slice::from_ref(tokens))).unwrap()[0].pooled,
            together.pooled
        );
    }
    for bad in [vec![], vec![1; MAX_TOKENS + 1], vec![u32::MAX]] {
        assert_eq!(block_on(models.run(Job::Verifier, &[bad])).err().unwrap().kind(), ErrorKind::InvalidInput);
    }
}

/// The real pack with one file changed, and a manifest that vouches for it.
struct Altered {
    manifest: Manifest,
    name: &'static str,
    bytes: Vec<u8>,
}

impl Altered {
    fn new(name: &'static str, change: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut manifest = Manifest::parse(&block_on(folder().manifest()).unwrap()).unwrap();
        let entry = manifest.files.iter_mut().find(|entry| entry.name == name).unwrap();
        let mut bytes = block_on(folder().download(entry)).unwrap();
        change(&mut bytes);
        *entry = Entry::new(name, "bin", &bytes);
        Self { manifest, name, bytes }
    }

    fn spec(pointer: &str, value: Value) -> Self {
        Self::new("spec", |bytes| {
            let mut spec: Value = serde_json::from_slice(bytes).unwrap();
            *spec.pointer_mut(pointer).unwrap() = value;
            *bytes = serde_json::to_vec(&spec).unwrap();
        })
    }
}

impl Store for Altered {
    async fn manifest(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&self.manifest).unwrap())
    }

    async fn download(&self, entry: &Entry) -> Result<Vec<u8>> {
        if entry.name == self.name { Ok(self.bytes.clone()) } else { folder().download(entry).await }
    }
}

#[test]
fn a_pack_that_is_wrong_inside_is_refused_although_its_hashes_match() {
    for pack in [
        Altered::new("tokenizer", |bytes| bytes.truncate(1000)),
        Altered::new("small-layer-00", |bytes| bytes.truncate(100_000)),
        Altered::new("selector", Vec::clear),
        Altered::spec("/backbones/0/encoder/hidden_size", json!(256)),
        Altered::spec("/backbones/0/encoder/hidden_size", json!(0)),
        Altered::spec("/backbones/0/encoder/position_buckets", json!(0)),
        Altered::spec("/backbones/0/adapters/1/layers", json!(5)),
        Altered::spec("/backbones/0/adapters/2/job", json!("selector")),
        Altered::spec("/vocabulary_size", json!(u32::MAX)),
    ] {
        let name = pack.name;
        assert_eq!(load(pack).err().unwrap().kind(), ErrorKind::PackDamaged, "{name}");
    }
}

#[test]
fn a_device_that_gets_the_probe_wrong_is_not_used() {
    assert_eq!(
        load(Altered::spec("/backbones/0/adapters/2/probe/logits/0", json!(50))).err().unwrap().kind(),
        ErrorKind::DeviceFailed
    );
}

#[test]
fn a_manifest_is_checked_before_any_file_is_fetched() {
    let entry = |file: &str, bytes: usize| json!({ "format": 1, "version": "v", "files": [{ "name": "a", "file": file, "bytes": bytes, "sha256": "" }] });
    assert!(Manifest::parse(entry("a.json", 1).to_string().as_bytes()).is_ok());
    for (manifest, kind) in [
        (json!({ "format": 2, "anything": true }), ErrorKind::PackUnsupported),
        (json!({ "format": 1 }), ErrorKind::PackDamaged),
        (json!("<html>"), ErrorKind::PackDamaged),
        (entry("../a.json", 1), ErrorKind::PackDamaged),
        (entry("//example.org/a", 1), ErrorKind::PackDamaged),
        (entry("a.json", 20_000_001), ErrorKind::PackDamaged),
    ] {
        assert_eq!(Manifest::parse(manifest.to_string().as_bytes()).err().unwrap().kind(), kind, "{manifest}");
    }
}

#[test]
fn each_bit_of_a_code_halves_the_error_of_bell_shaped_weights() {
    let mut random = fastrand::Rng::with_seed(1);
    for (bits, size) in codes::BITS.zip([1e-4, 0.1, 1.0, 30.0, 0.1]) {
        let mut weight = || size * (0..6).map(|_| random.f32() - 0.5).sum::<f32>();
        let columns = 3 * codes::BLOCK;
        let values = (0..9 * columns).map(|at| if at < columns { 0.0 } else { weight() }).collect();
        let matrix = Matrix { columns, values };
        let coded = Coded::encode(&matrix, bits);
        for (index, row) in matrix.rows().enumerate() {
            let mut decoded = vec![f32::NAN; columns];
            coded.decode_row(index, &mut decoded);
            let error: f32 = row.iter().zip(&decoded).map(|(a, b)| (a - b).powi(2)).sum();
            let whole: f32 = row.iter().map(|value| value * value).sum();
            assert!(error.sqrt() <= whole.sqrt() * 1.6 / (1 << bits) as f32, "{bits} bits: {error} of {whole}");
        }
    }
}

#[test]
fn the_packs_are_within_their_budgets() {
    for (quality, budget) in [("fast", 28_000_000), ("accurate", 110_000_000)] {
        let manifest = block_on(Folder(folder().0.with_file_name(quality)).manifest()).unwrap();
        let files = Manifest::parse(&manifest).unwrap().files;
        let bytes: usize = files.iter().filter(|entry| !entry.lazy).map(|entry| entry.bytes).sum();
        assert!(bytes <= budget, "{quality}: {bytes}");
    }
}
