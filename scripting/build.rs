//! Builds the Lua that bots run on: the sources of `lua-src` with the edits in `lua/edits.txt`.

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rerun-if-changed=lua");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let edited = out.join("edited");
    fs::create_dir_all(&edited).expect("the build folder is writable");
    for file in fs::read_dir(stock_sources(&out)).expect("lua-src has its sources").flatten() {
        write(&edited.join(file.file_name()), &read(&file.path()));
    }
    apply(&read(Path::new("lua/edits.txt")), &edited);

    cc::Build::new()
        .file("lua/runtime.c")
        .include(&edited)
        .opt_level(if matches!(env::var("OPT_LEVEL").as_deref(), Ok("0" | "1")) { 1 } else { 2 })
        .warnings(false)
        // A fused multiply-add rounds differently, and only some CPUs have it.
        .flag_if_supported("-ffp-contract=off")
        .flag_if_supported("-ftls-model=initial-exec")
        .flag_if_supported("-fno-semantic-interposition")
        // Keeps one dispatch jump per instruction of the interpreter, which predicts better.
        .flag_if_supported("-fno-crossjumping")
        .compile("agon_lua");
}

/// `lua-src` does not say where its sources are, so this has it preprocess them, and reads the
/// path from a list of dependencies that the compiler writes.
#[allow(unsafe_code)]
fn stock_sources(out: &Path) -> PathBuf {
    let flags = env::var("CFLAGS").unwrap_or_default();
    // SAFETY: the build script has no other thread, before or after the build.
    unsafe { env::set_var("CFLAGS", format!("{flags} -E -MD")) };
    let built = lua_src::Build::new().out_dir(out.join("stock")).try_build(lua_src::Lua54);
    // SAFETY: as above.
    unsafe { env::set_var("CFLAGS", flags) };

    let files = fs::read_dir(out.join("stock/lib")).into_iter().flatten().flatten();
    let list =
        files.map(|file| file.path()).find(|path| path.to_string_lossy().ends_with("lapi.d"));
    let Some(list) = list else {
        panic!("building Lua needs a C compiler like gcc or clang: {:?}", built.err());
    };
    let list = read(&list).replace("\\ ", "\0");
    let source = list.split_whitespace().find(|path| path.ends_with("lapi.c"));
    let source = source.expect("lapi.d names lapi.c").replace('\0', " ");
    Path::new(&source.replace("\\#", "#").replace("$$", "$")).with_file_name("")
}

/// Applies the edits, whose format `lua/edits.txt` describes.
fn apply(edits: &str, folder: &Path) {
    let mut file = PathBuf::new();
    let mut lines = edits.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    while let Some(line) = lines.next() {
        let (sign, old) = line.split_once(' ').expect("a line starts with a sign");
        if sign == "@" {
            file = folder.join(old);
            continue;
        }
        let expected: usize = sign[1..].parse().unwrap_or(1);
        let new = lines.next().and_then(|line| line.strip_prefix('+')).expect("`+` follows `-`");
        let text = read(&file);
        assert_eq!(text.matches(old).count(), expected, "`{old}` in {}", file.display());
        write(&file, &text.replace(old, &new.trim_start().replace('$', old)));
    }
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn write(path: &Path, text: &str) {
    fs::write(path, text).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
}
