//! Runs `bundle.ts`, which writes the pages' bundles to `OUT_DIR`.

use std::process::Command;

/// The oldest major version that is supported. `package.json` has it too.
const NODE_VERSION: u32 = 26;

fn main() {
    for input in ["src", "bundle.ts", "package.json", "package-lock.json"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let version = Command::new("node").arg("--version").output();
    let version = version.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
    let major = |version: &str| version.strip_prefix('v')?.split('.').next()?.parse::<u32>().ok();
    let problem = match version {
        Err(cause) => format!("`node` cannot be run: {cause}"),
        Ok(version) if major(&version) < Some(NODE_VERSION) => format!("`node` is {version}"),
        Ok(_) => return bundle(),
    };
    println!(
        "cargo::error=Building Agon's pages needs Node.js {NODE_VERSION} or later, with npm, but \
         {problem}. Install Node.js from https://nodejs.org and build again."
    );
}

fn bundle() {
    let out = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let output = Command::new("node").arg("bundle.ts").arg(out).output().expect("it has just run");
    if !output.status.success() {
        println!("cargo::error=Agon's pages could not be bundled ({}).", output.status);
        for line in String::from_utf8_lossy(&output.stderr).lines() {
            println!("cargo::error={line}");
        }
    }
}
