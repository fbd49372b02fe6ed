//! Parsing and validating quotas, algorithm names and other settings.

use std::time::Duration;

use ratelimit::{Concurrency, Kind, Quota, WarmUp};

use crate::support::quota;

#[test]
fn quotas_parse_in_any_usual_spelling_and_print_back() {
    for (text, plain) in [
        ("100/min", "100/min"),
        (" 100 / Minute ", "100/min"),
        ("100 per 60 seconds", "100/min"),
        ("100/m", "100/min"),
        ("5/10s", "5/10s"),
        ("1_000/30D", "1000/30d"),
        ("5/250ms", "5/250ms"),
        ("1/year", "1/year"),
    ] {
        assert_eq!((quota(text).to_string(), quota(text)), (plain.into(), quota(plain)));
    }
    assert_eq!(quota("5/10s"), Quota::new(5, Duration::from_secs(10)).unwrap());
}

#[test]
fn a_bad_quota_names_its_fault() {
    for (text, fault) in [
        ("", "is not a quota"),
        ("100", "is not a quota"),
        ("100/60", "is not a quota"),
        ("-1/s", "is not a quota"),
        ("1.5/s", "is not a quota"),
        ("1,000/s", "is not a quota"),
        ("1/0.5s", "is not a quota"),
        ("1/month", "\"month\" is not a unit"),
        ("1000/M", "\"M\" is not a unit"),
        ("0/s", "count must be from 1"),
        ("99999999999999999999999/s", "count must be from 1"),
        ("1/0s", "period must be above zero"),
        ("1/99999999999999999999999d", "at most 100 years"),
    ] {
        let error = text.parse::<Quota>().unwrap_err().to_string();
        assert!(error.contains(fault), "{text:?} gave {error}");
    }
}

#[test]
fn a_setting_of_zero_is_an_error_and_never_unlimited() {
    let second = Duration::from_secs(1);
    assert!(quota("1/s").with_burst(0).is_err());
    assert!(WarmUp::new(quota("1/s"), Duration::ZERO).is_err());
    assert!(WarmUp::new(quota("1/s"), second).unwrap().with_cold_factor(0).is_err());
    assert!(Concurrency::new(0).is_err());
}

#[test]
fn algorithms_parse_by_name() {
    for kind in Kind::ALL {
        assert_eq!(kind.to_string().parse(), Ok(*kind));
    }
    assert_eq!("Token_Bucket".parse(), Ok(Kind::TokenBucket));
    assert!("gcra".parse::<Kind>().unwrap_err().to_string().contains("use one of token-bucket, "));
}
