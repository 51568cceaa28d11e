//! The derives, as a user meets them.

mod expansions;
mod hygiene;
mod shapes;

#[test]
fn mistakes_give_the_recorded_errors() {
    trybuild::TestCases::new().compile_fail("errors/*/*.rs");
}

#[test]
fn each_misuse_of_a_state_or_a_request_gives_one_error() {
    let folders = ["errors/states", "errors/requests"];
    for entry in folders.into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()) {
        let path = entry.unwrap().path();
        if path.extension().unwrap() == "stderr" {
            let text = std::fs::read_to_string(&path).unwrap();
            let errors = text.lines().filter(|line| line.starts_with("error")).count();
            // Neither of two derives can see the other, so rustc adds their conflicts to the remedy.
            let expected = if path.ends_with("derived_as_both.stderr") { 3 } else { 1 };
            assert_eq!(errors, expected, "{}", path.display());
        }
    }
}
