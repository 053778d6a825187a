//! Properties of the number parser and the table.

use lesson_io::{CountError, Name, Table, parse_bytes, parse_count, parse_decimal, thousands};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_width::UnicodeWidthStr;

#[test]
fn each_kind_of_bad_count_has_its_own_error() {
    for text in ["", "ten", "1.5", "1e6", ",500", "5,,000", "--5", "５"] {
        assert_eq!(parse_count(text), Err(CountError::NotDigits(text.into())));
    }
    for text in ["1,5", "50,0000", "0,500", "1234,567", "01 000"] {
        assert_eq!(parse_count(text), Err(CountError::Grouping(text.into())));
    }
    for text in ["-1", "18446744073709551616"] {
        assert!(matches!(parse_count(text), Err(CountError::Range { .. })));
    }
}

#[test]
fn a_quantity_is_read_exactly_or_refused() {
    for (text, bytes) in [
        ("1,200", 1_200),
        ("1.1 kb", 1_100),
        ("16K", 16_000),
        ("1.5KiB", 1_536),
    ] {
        assert_eq!(parse_bytes(text), Ok(bytes));
    }
    for text in ["", "KB", "1.5", "1,2KB", "-1KB", "5 apples"] {
        assert!(parse_bytes(text).is_err(), "{text}");
    }
    for text in ["NaN", "inf", "-1", "1.000,5", "1,5", "1.2.3"] {
        assert!(parse_decimal(text).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_printed_count_reads_back_with_any_separator(count: u64, separator in "[,_ ]?") {
        prop_assert_eq!(parse_count(&thousands(count).replace(',', &separator)), Ok(count));
    }

    #[test]
    fn an_accepted_count_has_exactly_the_digits_typed(text in "[0-9,_ +.-]{0,8}") {
        if let Ok(count) = parse_count(&text) {
            let digits: String = text.chars().filter(char::is_ascii_digit).collect();
            prop_assert_eq!(digits.parse(), Ok(count));
            prop_assert!(!text.contains(['.', '-']));
        }
    }

    #[test]
    fn no_name_ends_its_quotes_in_any_shell(text in r#"[$ ][a'"‘’‚‛\\x27;]{0,8}"#) {
        let name = Name::from(text.as_str());
        let option = name.as_option("--key");
        let value = option.strip_prefix("--key '").unwrap().strip_suffix('\'').unwrap();
        prop_assert!(!value.contains(['\'', '"', '‘', '’', '‚', '‛']), "{option}");
        prop_assert_eq!(Name::from_shown(value.as_bytes()), name);
    }

    #[test]
    fn columns_line_up_and_never_touch(
        rows in prop::collection::vec(["[a-zé図]{1,12}", "[0-9]{1,12}", "[0-9]{1,12}"], 1..6),
    ) {
        let mut table = Table::new([("name", 6), ("a", 4), ("b", 4)]);
        for row in &rows {
            table.row(row);
        }
        let text = table.to_string();
        let header_width = text.lines().next().unwrap().width();
        for (line, row) in text.lines().skip(1).zip(&rows) {
            prop_assert_eq!(line.width(), header_width);
            prop_assert_eq!(line.split_whitespace().collect::<Vec<_>>(), row.to_vec());
        }
    }
}
