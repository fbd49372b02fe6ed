//! Tests of the commands that need neither Redis nor a proxy.

mod replay;
mod serve;
#[path = "../support/mod.rs"]
mod support;

use support::{Folder, SHIPPED_RULES, output, ratelimitd, rule};

#[test]
fn check_describes_good_rules_and_names_the_line_of_bad_ones() {
    let folder = Folder::new();
    let check =
        |rules: &str| output(ratelimitd().arg("check").arg(folder.write("rules.toml", rules)));
    assert!(
        check(SHIPPED_RULES)
            .unwrap()
            .starts_with("login: token-bucket 5/min, key ip, methods POST")
    );
    assert!(
        check(&rule("5/min", "rout = '/'"))
            .unwrap_err()
            .contains("rules.toml: line 4: unknown field")
    );
    assert!(
        check(&rule("5/min", "tier = 'gold'")).unwrap_err().contains("no client has this tier")
    );
    assert_eq!(check(&rule("lots", "")).unwrap_err().matches("is not a quota").count(), 1);
    assert!(check(&rule("5/20y", "")).unwrap().contains("only without Redis"));
}
