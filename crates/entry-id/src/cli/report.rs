//! The two halves of the program's output: the ids, and the ledger.

use lesson_io::{Table, thousands};

use crate::{EntryId, Field, ledger};

/// Lists the ids, compares two of them, and lists the ids that a group at `position` has not read.
pub fn describe_ids(ids: &[EntryId], position: EntryId) -> String {
    let unread = match position.unread_in(ids) {
        [] => "none".to_owned(),
        unread => join(unread, " "),
    };
    format!(
        "ids generated in one burst: {}\n\
         {}\
         entries to read after {position}: {unread}\n",
        join(ids, "  "),
        compare_neighbours(ids),
    )
}

/// Two lines that compare a pair of neighbouring ids, first as numbers and then as text.
/// With only one id there is nothing to compare, and the result is empty.
fn compare_neighbours(ids: &[EntryId]) -> String {
    // The lesson is about ids whose text is in the wrong order, so look for such a pair first.
    let misordered = ids
        .windows(2)
        .find(|pair| pair[0].to_string() > pair[1].to_string());
    let [a, b, ..] = misordered.unwrap_or(ids) else {
        return String::new();
    };
    let as_numbers = a < b;
    let as_text = a.to_string() < b.to_string();
    let remark = if as_text {
        "these ids happen to sort as strings too"
    } else {
        "the id does not sort as a string"
    };
    format!(
        "numeric comparison  {a} < {b}: {as_numbers}\n\
         string comparison  {a} < {b}: {as_text} ({remark})\n"
    )
}

/// A table of the bytes that each field takes, and under it the entry's total.
pub fn describe_bytes(fields: &[Field]) -> String {
    // Each column has a title and a minimum width.
    let columns = [
        ("field", 6),
        ("name", 6),
        ("value", 7),
        ("pointer", 10),
        ("bytes", 6),
    ];
    // In the lesson's output, the titles stand one character to the left of their columns.
    let mut table = Table::new(columns).with_narrow_header();
    for field in fields {
        table.row([
            field.name.clone(),
            thousands(field.name.len()),
            thousands(field.value.len()),
            thousands(ledger::POINTER_BYTES),
            thousands(ledger::field_bytes(field)),
        ]);
    }
    table.row(["metadata", "", "", "", &thousands(ledger::METADATA_BYTES)]);

    let total = ledger::entry_bytes(fields);
    format!(
        "{table}entry total: {} bytes; without field names the same data would take {} bytes\n",
        thousands(total),
        thousands(total - ledger::name_bytes(fields)),
    )
}

/// The ids as text, with `separator` between them.
fn join(ids: &[EntryId], separator: &str) -> String {
    let texts: Vec<String> = ids.iter().map(EntryId::to_string).collect();
    texts.join(separator)
}
