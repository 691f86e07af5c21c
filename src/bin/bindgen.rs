//! Writes the JavaScript bindings of a wasm build. Unlike wasm-bindgen-cli it builds quickly and cannot be the wrong version.

use clap::Parser;
use std::path::PathBuf;
use wasm_bindgen_cli_support::Bindgen;

#[derive(Parser)]
struct Arguments {
    wasm: PathBuf,
    out: PathBuf,
    /// The stem of the files written
    name: String,
}

fn main() -> anyhow::Result<()> {
    let Arguments { wasm, out, name } = Arguments::parse();
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name(&name).web(true)?.typescript(false).omit_default_module_path(true);
    bindgen.remove_name_section(true).remove_producers_section(true).generate(out)
}
