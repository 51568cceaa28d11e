//! The generated code is as recorded in `expansions/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
const MOST_LINES_FOR_SIX_FIELDS: usize = 80;

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The runtime's library, which `cargo test` has built already.
fn runtime() -> PathBuf {
    let messages = run(Command::new(env!("CARGO"))
        .args(["build", "--offline", "--workspace", "--example", "expansions"])
        .arg("--message-format=json")
        .current_dir(PACKAGE));
    let mut messages = messages.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    let built = messages.find(|message| {
        message["reason"] == "compiler-artifact" && message["target"]["name"] == "subs_runtime"
    });
    built.unwrap()["filenames"][0].as_str().unwrap().into()
}

/// Expands the example as `cargo expand` does, and gives each module's name and formatted code.
fn expand() -> Vec<(String, String)> {
    let runtime = runtime();
    // Not through cargo, where the variable would have every dependency built again.
    let code = run(Command::new("rustc")
        .args(["expansions/lib.rs", "--edition=2024", "--crate-name=expansions"])
        .args(["--crate-type=lib", "-Zunpretty=expanded"])
        .arg(format!("--extern=subs_runtime={}", runtime.display()))
        .arg(format!("-Ldependency={}", runtime.parent().unwrap().display()))
        .env("RUSTC_BOOTSTRAP", "1")
        .current_dir(PACKAGE));

    let mut file = syn::parse_file(&code).unwrap();
    file.attrs.clear();
    let modules = std::mem::take(&mut file.items).into_iter().filter_map(|item| match item {
        syn::Item::Mod(module) if module.ident != "game" => {
            file.items = module.content?.1;
            file.items.retain(|item| !matches!(item, syn::Item::Use(_)));
            Some((module.ident.to_string(), prettyplease::unparse(&file)))
        }
        _ => None,
    });
    modules.collect()
}

#[test]
fn generated_code_is_as_recorded() {
    let modules = expand();
    for (name, code) in &modules {
        let record = Path::new(PACKAGE).join(format!("expansions/{name}.expanded.rs"));
        if env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
            fs::write(&record, code).unwrap();
        }
        assert!(
            fs::read_to_string(&record).unwrap() == *code,
            "`{name}` now expands to\n\n{code}\nTo record that: TRYBUILD=overwrite cargo test -p subs-ui-tests"
        );
    }
    let code = |module| &modules.iter().find(|(name, _)| name == module).unwrap().1;
    let manual = fs::read_to_string(Path::new(PACKAGE).join("../docs/expansion.md")).unwrap();
    for name in ["route_to_known", "state_known"] {
        assert!(manual.contains(code(name)), "copy `{name}.expanded.rs` into docs/expansion.md");
    }
    assert!(code("six_fields").lines().count() <= MOST_LINES_FOR_SIX_FIELDS);
}
