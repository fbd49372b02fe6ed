//! Compiles and runs the code in the README and under `docs/`. A new page with Rust in it goes here.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/choosing-an-algorithm.md")]
#[doc = include_str!("../../../docs/coming-from.md")]
#[doc = include_str!("../../../docs/idempotency.md")]
pub struct Pages;

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn every_page_with_rust_is_included() {
        for page in
            fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs")).unwrap().flatten()
        {
            let has_rust =
                fs::read_to_string(page.path()).is_ok_and(|text| text.contains("```rust"));
            let name = page.file_name().into_string().unwrap();
            assert!(!has_rust || include_str!("lib.rs").contains(&name), "{name} is not compiled");
        }
    }

    #[test]
    fn the_example_of_rules_is_valid() {
        let after_fence = include_str!("../../../docs/rules.md").split("```toml").nth(1).unwrap();
        let rules: ratelimit_http::Rules =
            after_fence.split("```").next().unwrap().parse().unwrap();
        assert_eq!((rules.rules().len(), rules.check_standalone()), (3, Ok(())));
    }
}
