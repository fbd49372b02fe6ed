//! A real access log, against counts that were worked out independently in exact fractions.

use ratelimit::Time;

use crate::keyed;

const AUGUST_1995: u64 = 807_235_200;

fn client_and_time(line: &str) -> (&str, Time) {
    let (client, rest) = line.split_once(" - - [01/Aug/1995:").unwrap();
    let seconds = rest[..8].split(':').fold(0, |sum, part| sum * 60 + part.parse::<u64>().unwrap());
    (client, Time::from_secs(AUGUST_1995 + seconds))
}

test_data::test!(
    fn the_nasa_log_gets_the_expected_answers() {
        let log = test_data::unzipped("logs/nasa.log.gz");
        for row in test_data::table("logs/expected.tsv") {
            let quota =
                format!("{}/{}s", row.get::<u64>("limit"), row.get::<u64>("window_seconds"));
            let (limiter, clock) = keyed(row.get("algorithm"), &quota);
            let allowed = log.lines().map(client_and_time).filter(|(client, time)| {
                clock.set(*time);
                limiter.check(*client).allowed
            });
            assert_eq!(allowed.count(), row.get::<usize>("allowed"), "{row:?}");
        }
    }
);
