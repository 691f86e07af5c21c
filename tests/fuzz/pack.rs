use crate::mutate;
use dubito::clock::Immediate;
use dubito::engine::cpu::Cpu;
use dubito::error::{ErrorKind, Result};
use dubito::model::Models;
use dubito::pack::{Entry, Folder, Manifest, Store};
use dubito::pipeline::{Reader, Sentence};
use fastrand::Rng;
use futures::executor::block_on;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::rc::Rc;

const CHANGED: [&str; 8] =
    ["manifest", "spec", "spec", "tokenizer", "verifier", "small-layer-00", "small-positions", "small-embeddings-00"];

/// Files by their names. Every hash matches, so that the damage reaches the parsers.
#[derive(Clone)]
struct Files(HashMap<String, Rc<Vec<u8>>>);

impl Store for Files {
    async fn manifest(&self) -> Result<Vec<u8>> {
        Ok(self.0["manifest"].to_vec())
    }

    async fn download(&self, entry: &Entry) -> Result<Vec<u8>> {
        Ok(self.0[&entry.name].to_vec())
    }

    async fn sha256(&self, _bytes: &[u8]) -> String {
        String::new()
    }
}

impl Files {
    /// The fast pack, cut down to one layer.
    fn new() -> Self {
        let folder = Folder(concat!(env!("CARGO_MANIFEST_DIR"), "/pkg/dist/models/fast").into());
        let manifest = Manifest::parse(&block_on(folder.manifest()).unwrap()).unwrap();
        let read = |entry: &Entry| (entry.name.clone(), Rc::new(block_on(folder.download(entry)).unwrap()));
        let mut files = Self(manifest.files.iter().map(read).collect());
        files.change("spec", |bytes| {
            change_json(bytes, |spec| {
                for adapter in spec["backbones"][0]["adapters"].as_array_mut().unwrap() {
                    (adapter["layers"], adapter["probe"]) = (json!(1), Value::Null);
                }
            });
        });
        files
    }

    fn change(&mut self, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
        change(Rc::make_mut(self.0.get_mut(name).unwrap()));
        if name != "manifest" {
            let entry = |(name, bytes): (&String, &Rc<Vec<u8>>)| Entry {
                bytes: bytes.len(),
                sha256: String::new(),
                ..Entry::new(name, "bin", &[])
            };
            let mut entries: Vec<Entry> = self.0.iter().map(entry).collect();
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            self.0.insert("manifest".into(), serde_json::to_vec(&Manifest::new(entries)).unwrap().into());
        }
    }

    fn verify(self) -> Result<()> {
        let models = block_on(Models::load(Cpu, Rc::new(self), Rc::new(Immediate)))?;
        let evidence = [Sentence { page: Rc::default(), text: "The lake ☃ is cold.".into() }];
        let mut scores = block_on(models.relevance("It is hot.", &evidence))?;
        scores.extend(block_on(models.read("It is hot.", &evidence))?.scores.to_array());
        assert!(scores.iter().all(|score| (0.0..=1.0).contains(score)), "{scores:?}");
        Ok(())
    }
}

fn change_json(bytes: &mut Vec<u8>, change: impl FnOnce(&mut Value)) {
    let mut value = serde_json::from_slice(bytes).unwrap();
    change(&mut value);
    *bytes = serde_json::to_vec(&value).unwrap();
}

fn change_tensors(random: &mut Rng, bytes: &mut Vec<u8>) {
    let start = 8 + usize::from_le_bytes(bytes[..8].try_into().unwrap());
    let (mut header, mut data) = (bytes[8..start].to_vec(), bytes[start..].to_vec());
    match random.usize(..3) {
        0 => change_json(&mut header, |header| mutate::json(random, header)),
        // One tensor's values, of which 0xff makes a NaN or a place past the end.
        _ => {
            let tensors: HashMap<String, Value> = serde_json::from_slice(&header).unwrap();
            let mut spans: Vec<[usize; 2]> =
                tensors.values().map(|info| serde_json::from_value(info["data_offsets"].clone()).unwrap()).collect();
            spans.sort_unstable();
            let [first, end] = spans[random.usize(..spans.len())];
            let first = random.usize(first..end);
            data[first..end.min(first + (2 << random.usize(..12)))].fill([0, 0x7b, 0xff, b'\n'][random.usize(..4)]);
        }
    }
    *bytes = [&header.len().to_le_bytes()[..], &header, &data].concat();
}

#[test]
fn a_damaged_pack_is_refused_or_gives_probabilities() {
    let sound = Files::new();
    sound.clone().verify().unwrap();
    mutate::fuzz(120, |random| {
        let (mut files, name) = (sound.clone(), CHANGED[random.usize(..CHANGED.len())]);
        files.change(name, |bytes| match name {
            _ if random.usize(..8) == 0 => mutate::bytes(random, bytes),
            "manifest" | "spec" => change_json(bytes, |value| mutate::json(random, value)),
            _ => change_tensors(random, bytes),
        });
        let kinds = [ErrorKind::PackDamaged, ErrorKind::PackUnsupported, ErrorKind::DeviceFailed];
        if let Err(error) = files.verify() {
            assert!(kinds.contains(&error.kind()), "{name}: {error:?}");
        }
    });
}
