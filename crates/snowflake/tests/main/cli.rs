//! The command line, as a user meets it.

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use insta::assert_snapshot;
use serde_json::Value;
use snowflake::{AnyBrandedId, Layout};

fn snowflake(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_snowflake"));
    command.args(args.split_whitespace());
    command
}

fn stdout(assert: &Assert) -> &str {
    str::from_utf8(&assert.get_output().stdout).unwrap()
}

fn stderr(assert: &Assert) -> &str {
    str::from_utf8(&assert.get_output().stderr).unwrap()
}

fn json(args: &str) -> Value {
    let assert = snowflake(args)
        .args(["--format", "json"])
        .assert()
        .success();
    serde_json::from_str(stdout(&assert)).unwrap()
}

fn printed(args: &str) -> String {
    stdout(&snowflake(args).assert().success()).to_owned()
}

#[test]
fn json_and_csv_name_each_field() {
    let decode = |format| {
        printed(&format!(
            "decode --layout discord --format {format} 175928847299117063"
        ))
    };
    assert_snapshot!(decode("json") + &decode("csv"), @r#"
    {"id":"175928847299117063","layout":"discord","timestamp_ms":1462015105796,"time":"2016-04-30T11:18:25.796Z","base62":"0Czks0tP37X","worker":1,"process":0,"sequence":7,"future":false,"brand":null,"note":null,"guess":false,"plausible":null}
    id,layout,timestamp_ms,time,base62,worker,process,sequence,future,brand,note,guess,plausible
    175928847299117063,discord,1462015105796,2016-04-30T11:18:25.796Z,0Czks0tP37X,1,0,7,false,,,false,
    "#);
}

#[test]
fn a_bare_number_gets_every_plausible_time_and_a_link_gets_one() {
    let ids = "55264149504028672 <@175928847299117063> JOB0456qLH4via";
    let decode = |format| printed(&format!("decode --format {format} {ids}"));
    assert_snapshot!(["table", "json", "csv"].map(decode).join("\n"), @r#"
    id      55264149504028672
    base62  0456qLH4via
    layout  unknown, since an id does not record it: choose with --layout

    if it is      time                      fields
    echomq        2024-06-01T12:00:00.000Z  node 7, sequence 0
    twitter       2011-04-05T13:42:54.657Z  node 7, sequence 0
    discord       2015-06-02T12:00:00.000Z  worker 0, process 7, sequence 0
    instagram     2011-11-09T03:07:01.721Z  shard 28, sequence 0
    sonyflake     2015-09-17T06:00:00.000Z  sequence 0, machine 28672
    sonyflake-v2  2026-01-17T06:00:00.000Z  sequence 0, machine 28672

    id      175928847299117063
    base62  0Czks0tP37X
    layout  discord
    time    2016-04-30T11:18:25.796Z (1462015105796 ms)

    000000100111000100000110010110101100000100 00001   00000  000000000111
    └────────────────────────────────────────┘ └───┘   └───┘  └──────────┘
                    timestamp                  worker process   sequence
                   41944705796                   1       0         7

    id      55264149504028672
    base62  0456qLH4via
    brand   JOB
    layout  echomq
    time    2024-06-01T12:00:00.000Z (1717243200000 ms)

     0   00000001100010001010110011100111000000000 0000000111 000000000000
     │   └───────────────────────────────────────┘ └────────┘ └──────────┘
    sign                 timestamp                    node      sequence
     0                  13176000000                    7           0

    {"id":"55264149504028672","layout":"echomq","timestamp_ms":1717243200000,"time":"2024-06-01T12:00:00.000Z","base62":"0456qLH4via","node":7,"sequence":0,"future":false,"brand":null,"note":null,"guess":true,"plausible":{"echomq":"2024-06-01T12:00:00.000Z","twitter":"2011-04-05T13:42:54.657Z","discord":"2015-06-02T12:00:00.000Z","instagram":"2011-11-09T03:07:01.721Z","sonyflake":"2015-09-17T06:00:00.000Z","sonyflake-v2":"2026-01-17T06:00:00.000Z"}}
    {"id":"175928847299117063","layout":"discord","timestamp_ms":1462015105796,"time":"2016-04-30T11:18:25.796Z","base62":"0Czks0tP37X","worker":1,"process":0,"sequence":7,"future":false,"brand":null,"note":null,"guess":false,"plausible":null}
    {"id":"55264149504028672","layout":"echomq","timestamp_ms":1717243200000,"time":"2024-06-01T12:00:00.000Z","base62":"0456qLH4via","node":7,"sequence":0,"future":false,"brand":"JOB","note":null,"guess":false,"plausible":null}

    id,layout,timestamp_ms,time,base62,node,sequence,future,brand,note,guess,plausible
    55264149504028672,echomq,1717243200000,2024-06-01T12:00:00.000Z,0456qLH4via,7,0,false,,,true,echomq=2024-06-01T12:00:00.000Z twitter=2011-04-05T13:42:54.657Z discord=2015-06-02T12:00:00.000Z instagram=2011-11-09T03:07:01.721Z sonyflake=2015-09-17T06:00:00.000Z sonyflake-v2=2026-01-17T06:00:00.000Z
    175928847299117063,discord,1462015105796,2016-04-30T11:18:25.796Z,0Czks0tP37X,32,7,false,,,false,
    55264149504028672,echomq,1717243200000,2024-06-01T12:00:00.000Z,0456qLH4via,7,0,false,JOB,,false,
    "#);
}

#[test]
fn an_id_that_is_too_small_or_looks_rounded_gets_a_note() {
    let ids = [
        "x.com/i/status/20",
        "1699976764920",
        "1050118621198921700",
        "175928847299117060",
        "1050118621198920000",
        "1050118621198921728",
        "1050118621198921730",
    ];
    let notes = ids.map(|id| format!("{id}: {}", json(&format!("decode {id}"))["note"]));
    assert_snapshot!(notes.join("\n"), @r#"
    x.com/i/status/20: "too small to be a Snowflake: if it is from a plain counter, its time means nothing"
    1699976764920: "too small to be a Snowflake: if it is from a plain counter, its time means nothing"
    1050118621198921700: "may have been rounded by JavaScript, which changes the last digits of a long number"
    175928847299117060: "may have been rounded by JavaScript, which changes the last digits of a long number"
    1050118621198920000: "may have been rounded by a spreadsheet, which keeps 15 digits"
    1050118621198921728: null
    1050118621198921730: null
    "#);
}

#[test]
fn a_column_of_a_csv_export_is_read_by_its_name() {
    let export = "\u{feff}row,Text, Tweet ID\r\n7,\"a,\nb\",17\r\n8,c,\r\n\r\n9,d,\"18\"\r\n";
    let decode = |name| {
        snowflake("decode --column")
            .arg(name)
            .write_stdin(export)
            .assert()
    };
    assert_eq!(
        stdout(&decode("tweet id").success()),
        printed("decode 17 18")
    );
    assert_snapshot!(stderr(&decode("id").failure()), @r#"error: standard input: expected a header with `id`, and found `row,Text, Tweet ID`, then `7,"a,`"#);
}

#[test]
fn an_export_is_read_however_it_was_saved() {
    let expected = printed("decode 17 18");
    let utf16 = |text: &str| -> Vec<u8> {
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        units.flat_map(u16::to_le_bytes).collect()
    };
    for (args, saved) in [
        ("decode --column id", b"price;id\n1,5;17\n2,5;18".to_vec()),
        (
            "decode --column id",
            b"\r\nid,n\r\n17,1\r\n18,2\r\n".to_vec(),
        ),
        ("decode --column id", b"sep=,\nn,id\n1,17\n2,18".to_vec()),
        (
            "decode --column id",
            b"Our posts\n\nn;id\n1;17\n2;18".to_vec(),
        ),
        ("decode --column id", b"n,id\r1,17\r2,18\r".to_vec()),
        ("decode --column id", utf16("n\tid\r\n1\t17\r\n2\t18\r\n")),
        ("decode", utf16("17\r\n18\r\n")),
    ] {
        let assert = snowflake(args).write_stdin(saved).assert().success();
        assert_eq!(stdout(&assert), expected);
    }
}

#[test]
fn a_bad_row_is_numbered_and_the_rest_decoded() {
    for ending in ["\n", "\r\n"] {
        let export = ["", "n,id", "1,1699976764920-0", "", "2,3,4", "5,17"].join(ending);
        let assert = snowflake("decode --column id")
            .write_stdin(export)
            .assert()
            .code(1);
        assert_eq!(stdout(&assert), printed("decode 17"));
        assert_eq!(
            stderr(&assert),
            "line 3: `1699976764920-0` is not an id: expected digits, such as 55264149504028672: \
             for a stream's id, use `entry-id decode`\n\
             line 5: the header has 2 cells, and this row has 3: a cell with a comma in it needs quotes\n\
             error: 2 ids could not be decoded\n"
        );
    }
}

#[test]
fn a_period_may_be_counted_back_from_now() {
    let range = json("range --from -1h");
    let ms = |end: &str| {
        snowflake::parse_time(range[end].as_str().unwrap())
            .unwrap()
            .as_millis()
    };
    assert_eq!(ms("to") - ms("from"), 3_600_000);
    assert!(ms("to").abs_diff(std::time::UNIX_EPOCH.elapsed().unwrap().as_millis()) < 600_000);
}

#[test]
fn the_drawing_holds_all_64_bits_in_every_layout() {
    let id = 0x0123_4567_89AB_CDEF_u64;
    let narrow = "epoch=0,time=50,node=1,sequence=8";
    for layout in Layout::NAMED.iter().map(Layout::name).chain([narrow]) {
        let assert = snowflake(&format!("decode --layout {layout} {id}"))
            .assert()
            .success();
        let bits = stdout(&assert).lines().rev().nth(3).unwrap();
        assert_eq!(bits.replace(' ', ""), format!("{id:064b}"));
        assert!(bits.len() <= 80);
    }
}

#[test]
fn untidy_input_gives_the_same_result_as_clean() {
    let decode = |input| snowflake("decode").write_stdin(input).assert().success();
    let untidy = decode("\u{feff}\r\n \"17\" \r\n\r\n\u{a0}\n\t'18'");
    assert_eq!(stdout(&untidy), stdout(&decode("17\n18\n")));
}

#[test]
fn bad_lines_are_numbered_and_the_rest_decoded() {
    let long = "9".repeat(100_000);
    let text = format!("1\n\n1.29403E+18\n{long}\n0456qLH4via\n9223372036854775808\n7,123\n");
    let input = [text.as_bytes(), b"\xff\xfe1\0\n2\n"].concat();
    let assert = snowflake("decode --format json")
        .write_stdin(input)
        .assert()
        .code(1);
    assert_eq!(stdout(&assert).lines().count(), 2);
    assert_snapshot!(stderr(&assert), @"
    line 3: `1.29403E+18` is a floating-point number, so the id's last digits are already lost: export the id again, as text
    line 4: longer than 4,096 bytes: expected one id a line
    line 5: `0456qLH4via` is not a decimal id, but it could be read as Base62: add --base62
    line 6: id 9223372036854775808 is out of range: the layout holds 0 to 9223372036854775807
    line 7: `7,123` looks like several columns, not one id: name one with --column
    line 8: not UTF-8 text: save the ids as UTF-8
    error: 6 ids could not be decoded
    ");
}

#[test]
fn an_instagram_code_or_a_word_gets_no_hint_of_base62() {
    let assert = snowflake("decode --layout instagram CuE2WNQs6vH description")
        .assert()
        .code(1);
    assert_snapshot!(stderr(&assert), @"
    argument 1: `CuE2WNQs6vH` is not an id: expected digits, such as 55264149504028672
    argument 2: `description` is not an id: expected digits, such as 55264149504028672
    error: 2 ids could not be decoded
    ");
}

#[test]
fn a_tweet_in_the_wrong_layout_is_named_as_lying_in_the_future() {
    let wrong = "decode --layout mastodon 1050118621198921728";
    assert_snapshot!(printed(wrong).lines().nth(4).unwrap().trim(), @"That is in the future: the id may need another --layout.");
    assert_eq!(json(wrong)["future"], true);
    assert_eq!(
        json("decode --layout twitter 1050118621198921728")["future"],
        false
    );
}

#[test]
fn compose_and_decode_agree_in_base62() {
    let compose = "compose --at 2024-06-01T12:00 --node 7 --sequence 0 --base62";
    snowflake(compose)
        .assert()
        .success()
        .stdout("0456qLH4via\n");
    assert_eq!(
        json("decode --base62 0456qLH4via")["id"],
        "55264149504028672"
    );
}

#[test]
fn consecutive_periods_meet_without_overlap() {
    let bound = |period: &str, end: &str| -> u64 {
        json(&format!("range {period}"))[end]
            .as_str()
            .unwrap()
            .parse()
            .unwrap()
    };
    let before = "--from 2020-01-01 --to 2024-06-01T12:00";
    let after = "--from 2024-06-01T11:59:59.9995 --to 2100-01-01";
    assert_eq!(bound(before, "first"), 0);
    assert_eq!(bound(before, "last"), 55_264_149_503_999_999);
    assert_eq!(bound(after, "first"), 55_264_149_504_000_000);
    assert_eq!(bound(after, "last"), (1 << 63) - 1);
}

#[test]
fn a_bad_option_is_named_with_its_cause() {
    let refusal = |args| {
        let assert = snowflake(args).assert().failure().stdout("");
        stderr(&assert).lines().next().unwrap().to_owned()
    };
    let cases = [
        "compose --at 2024-06-01 --node 1024",
        "compose --at 2024-06-01 --node -1",
        "compose --at 2023-12-31",
        "compose --at 2090-01-01 --layout discord --brand MSG",
        "mint --node 1 --layout mastodon",
        "mint --node 1 --brand JOBS",
        "mint --node 1 --url redis://127.0.0.1:1",
        "mint --url redis://127.0.0.1:1 --node-range 9-1",
        "mint --url redis://127.0.0.1:1 --node-range 512-1024",
        "decode -5",
        "decode --layout twitter <@175928847299117063>",
        "range --from 2024-06-01 --to 2024-06-01",
        "range --from 2020-01-01 --to 2021-01-01",
        "range --from -1",
        "range --from -100y",
    ];
    assert_snapshot!(cases.map(refusal).join("\n"), @"
    error: node 1024 is out of range: its 10 bits hold 0 to 1023
    error: invalid value '-1' for '--node <N>': `-1` is out of range: expected 0 to 18,446,744,073,709,551,615
    error: timestamp 2023-12-31T00:00:00.000Z is out of range: the layout holds 2024-01-01T00:00:00.000Z to 2093-09-06T15:47:35.551Z
    error: out of range: a branded id is below 2^63
    error: node 1 is out of range: its 0 bits hold 0 to 0
    error: invalid value 'JOBS' for '--brand <LETTERS>': wrong namespace: expected three capital letters
    error: the argument '--node <N>' cannot be used with '--url <URL>'
    error: there is no node from 9 to 1: give the lower number first
    error: node 1024 is out of range: its 10 bits hold 0 to 1023
    argument 1: `-5` is out of range: an id is a number from 0 to 2^64 - 1
    argument 1: this is a discord id, but --layout is twitter
    error: the period is empty: --to 2024-06-01T00:00:00.000Z is not included, so it must lie after --from 2024-06-01T00:00:00.000Z
    error: no echomq id has a time from 2020-01-01T00:00:00.000Z to 2021-01-01T00:00:00.000Z: its times run from 2024-01-01T00:00:00.000Z to 2093-09-06T15:47:35.551Z, 1 ms apart
    error: invalid value '-1' for '--from <TIME>': `1` is not a length of time with a unit, such as 90m, 1h or 2d
    error: invalid value '-100y' for '--from <TIME>': that is out of range: a timestamp counts milliseconds from 1970
    ");
}

#[test]
#[cfg(unix)]
fn mint_names_a_missing_socket_without_its_password() {
    let mut mint = snowflake("mint --url unix:///nowhere?pass=secret");
    assert_snapshot!(stderr(&mint.assert().failure().stdout("")), @"error: cannot lease a node: cannot connect to /nowhere: No such file or directory (os error 2)");
}

#[test]
fn mint_refuses_a_damaged_state_file() {
    let dir = tempfile::tempdir().unwrap();
    let mint = || {
        snowflake("mint --node 7 --brand job --state-dir")
            .arg(dir.path())
            .assert()
    };
    let job: AnyBrandedId = stdout(&mint().success()).trim_end().parse().unwrap();
    assert_eq!(
        (job.namespace().as_str(), Layout::ECHOMQ.node(job.id())),
        ("JOB", 7)
    );

    let state = dir.path().read_dir().unwrap().next().unwrap().unwrap();
    std::fs::write(state.path(), "").unwrap();
    let error =
        stderr(&mint().failure().stdout("")).replace(state.path().to_str().unwrap(), "FILE");
    assert_snapshot!(error, @"error: the state file FILE is damaged, so the node's last id is unknown: use another node number, or delete the file once you are sure that the clock is past that id");
}

#[test]
#[cfg(target_os = "linux")]
fn mint_keeps_its_state_in_the_users_state_folder() {
    let dir = tempfile::tempdir().unwrap();
    snowflake("mint --node 7")
        .env("XDG_STATE_HOME", dir.path())
        .assert()
        .success();
    assert_eq!(
        dir.path().join("snowflake-ids").read_dir().unwrap().count(),
        1
    );
}
