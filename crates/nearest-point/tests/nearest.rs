//! The search equals a flat scan, and the program reads files as people save them.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use nearest_point::{Answer, BITS, Cell, Index, Point};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Anywhere, or on or close to the limits and the seams.
fn coordinate(limit: f64) -> impl Strategy<Value = f64> {
    let edges = vec![-limit, -85.051_128_78, 0.0, 45.0, 85.051_128_78, limit];
    let offset = prop_oneof![Just(0.0), -1e-6..1e-6, -0.01..0.01, -6.0..6.0];
    let near_an_edge = (prop::sample::select(edges), offset);
    let near_an_edge =
        near_an_edge.prop_map(move |(edge, offset)| f64::clamp(edge + offset, -limit, limit));
    prop_oneof![1 => -limit..=limit, 4 => near_an_edge]
}

fn point() -> impl Strategy<Value = Point> {
    (coordinate(90.0), coordinate(180.0)).prop_map(|(lat, lon)| Point::new(lat, lon).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_answer_is_a_flat_scans(
        points in prop::collection::vec(point(), 0..150),
        places in prop::collection::vec(point(), 5),
        count in 0..5_usize,
        bits in 0..=BITS + 1,
    ) {
        let points: Vec<(Point, usize)> = points.into_iter().zip(0..).collect();
        let index = Index::new(points.clone());
        for at in places {
            let mut sorted = points.clone();
            sorted.sort_by(|a, b| (at.metres_to(a.0), a.0).partial_cmp(&(at.metres_to(b.0), b.0)).unwrap());
            let expected: Vec<usize> = sorted.iter().take(count).map(|&(_, number)| number).collect();
            for answer in [index.nearest(at, count), index.nearest_from(at, count, bits), Answer::among(&points, at, count)] {
                let found: Vec<usize> = answer.nearest.iter().map(|found| *found.value).collect();
                prop_assert_eq!(&found, &expected);
            }
        }
    }

    #[test]
    fn a_cell_holds_the_keys_of_its_points_and_no_others(a in point(), b in point(), bits in 0..=BITS) {
        let cell = Cell::of(a, bits);
        prop_assert_eq!(cell.keys().contains(&Cell::key_of(b)), cell == Cell::of(b, bits));
    }
}

#[test]
fn keys_and_distances_are_those_of_redis() {
    let known = [
        (0.0, 0.0, 3_377_699_720_527_872),
        (51.5072, -0.1276, 2_163_557_714_838_307),
        (38.115_556, 13.361_389, 3_479_099_956_230_698),
        (37.502_669, 15.087_269, 3_479_447_370_796_909),
    ];
    let points = known.map(|(lat, lon, key)| {
        let point = Point::new(lat, lon).unwrap();
        assert_eq!(Cell::key_of(point), key);
        point
    });
    // A server measures between the centres of the smallest cells.
    assert!((points[2].metres_to(points[3]) - 166_274.15).abs() < 0.5);
}

#[test]
fn a_place_is_read_as_people_type_it() {
    let sydney = Point::new(-33.9, 151.2);
    for text in [
        "-33.9,151.2",
        " -33.9 , 151.2 ",
        "-33.9 151.2",
        "-33,9; 151,2",
        "-33,9, 151,2",
        "33.9° S, 151.2° E",
        "−33.9,151.2",
    ] {
        assert_eq!(text.parse(), sydney, "{text}");
    }
    for text in [
        "",
        "5",
        "1,2,3",
        "-33,9,151,2",
        "NaN,0",
        "0,inf",
        "33.9 E, 15 N",
        "-3 S, 0",
        "0,180.1",
    ] {
        assert!(text.parse::<Point>().is_err(), "{text}");
    }
}

/// Standard output and then any notes, or the error.
fn ask(file: impl AsRef<[u8]>, options: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.csv"), file).unwrap();
    let mut program = cargo_bin_cmd!("nearest-point");
    program
        .current_dir(&folder)
        .args(["--points", "a.csv", "--at", "-0.001,179.999"]);
    let output = program.args(options).output().unwrap();
    if output.status.success() {
        Ok(String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    } else {
        Err(String::from_utf8(output.stderr).unwrap())
    }
}

#[test]
fn a_file_gives_the_same_answer_however_it_was_saved() {
    let expected = serde_json::json!({
        "nearest": [{"name": "East", "metres": 248.71}, {"name": "West", "metres": 55_502.04}],
    });
    for file in [
        "name,lat,lon\nWest,0,179.5\nEast,0,-179.999\nFar,10,10\n",
        "\u{feff}Lockers\r\n\r\nid;Longitude;Latitude;NAME\r\n1;179,5;0;West\r\n2;-179,999;0;\"East\"\r\n",
    ] {
        let json = ask(file, &["--count", "2", "--format", "JSON"]).unwrap();
        let report: serde_json::Value = serde_json::from_str(&json).unwrap();
        assert_eq!(report["nearest"], expected["nearest"]);
        assert!(report["examined"].as_u64() >= Some(2));
    }
    let csv = ask(
        "name,lat,lon\n=1+1,0,-179.999\n",
        &["--count", "1,000", "--format", "csv"],
    );
    assert_eq!(csv.unwrap(), "name,metres\n'=1+1,248.71\n");
}

#[test]
fn a_wrong_file_is_refused_with_its_line() {
    for (file, words) in [
        (
            "name,lat,lon\nA,1,2\n\nB,91,2\n",
            "a.csv, line 4: the latitude 91",
        ),
        ("name,lat,lon\nA,1,-180.5\n", "line 2: the longitude -180.5"),
        (
            "name,lat,lon\nA,,2\n",
            "line 2: the latitude `` is not a number",
        ),
        (
            "name,lat,lon\nA,NaN,2\n",
            "the latitude `NaN` is not a number",
        ),
        ("name,lat,lon\nA,51,5,2,5\n", "line 2"),
        ("name,x,y\nA,1,2\n", "`name`, `lat` and `lon`"),
        ("name,lat,lon\n", "no points"),
    ] {
        let error = ask(file, &[]).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

const EAST_AS_CSV: &str = "name,metres\nEast,248.71\n";

#[test]
fn a_column_is_found_when_only_one_fits() {
    for header in [
        "stop_id,stop_name,stop_lat,stop_lon",
        "id,branch_name,lat,long",
        "id,Site Name,Latitude (WGS84),Longitude (WGS84)",
        "id,placeName,decimalLatitude,decimalLongitude",
        "flat,NAME_EN,geo.lat,geo.lng",
        "owner_name,name,lat,lon",
    ] {
        for delimiter in [",", ";", "\t"] {
            let file = format!("{header}\n7,East,0,-179.999\n").replace(',', delimiter);
            let answer = ask(file, &["--format", "csv"]);
            assert_eq!(answer.as_deref(), Ok(EAST_AS_CSV), "{header}");
        }
    }
}

#[test]
fn a_comma_in_a_title_is_not_taken_for_the_delimiter() {
    let file = "Name;Lat (deg, N);Lon (deg, E)\nEast;0;-179.999\n";
    assert_eq!(ask(file, &["--format=csv"]).unwrap(), EAST_AS_CSV);
}

#[test]
fn a_column_that_is_unclear_is_named_by_an_option() {
    let trips = "name,start_lat,end_lat,lon\nEast,9,0,-179.999\n";
    let error = ask(trips, &[]).unwrap_err();
    assert!(error.contains("--lat-column among `start_lat`, `end_lat`"));
    let answer = ask(trips, &["--format=csv", "--lat-column=End_Lat"]);
    assert_eq!(answer.unwrap(), EAST_AS_CSV);
    let error = ask(trips, &["--lat-column=mid_lat"]).unwrap_err();
    assert!(error.contains("`mid_lat`"), "{error}");

    let file = "X,Y,title\n-179.999,0,East\n";
    assert!(ask(file, &[]).unwrap_err().contains("--lat-column"));
    let options = [
        "--format=csv",
        "--name-column=title",
        "--lat-column=Y",
        "--lon-column=X",
    ];
    assert_eq!(ask(file, &options).unwrap(), EAST_AS_CSV);
}

#[test]
fn rows_with_no_coordinates_are_skipped_and_counted() {
    let file = "name,lat,lon\nVan,,\nEast,0,-179.999\nOnline,NULL,NULL\nPost,NA,NA\n";
    assert_eq!(
        ask(file, &["--format=csv"]).unwrap(),
        format!("{EAST_AS_CSV}note: rows skipped for having no coordinates: 3\n")
    );
    assert!(
        ask(file, &["--format=json"])
            .unwrap()
            .contains(r#""skipped": 3"#)
    );
    let error = ask("name,lat,lon\nVan,,\n", &[]).unwrap_err();
    assert!(error.contains("no row has coordinates"), "{error}");
}

#[test]
fn a_name_is_right_or_its_encoding_is_blamed() {
    let text = "\u{feff}name,lat,lon\nCafé,0,0\n";
    let utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(ask(utf_16, &[]).unwrap().contains("Café"));

    let error = ask(b"name,lat,lon\nCaf\xe9,0,0\n", &[]).unwrap_err();
    assert!(error.contains("line 2") && error.contains("save the file as UTF-8"));
    // Other columns are not shown, so their encoding does not matter.
    assert!(ask(b"name,lat,lon,street\nCafe,0,0,Stra\xdfe\n", &[]).is_ok());
}

#[test]
fn geojson_and_kml_are_named() {
    let feature = r#"{"type":"Feature","properties":{"id":1,"name":"A","lat":1,"lon":2}}"#;
    for file in [
        format!(r#"{{"type":"FeatureCollection","features":[{feature}]}}"#),
        format!("[\n{feature},\n{feature}\n]"),
        "<?xml version=\"1.0\"?>\n<kml></kml>".to_owned(),
    ] {
        let error = ask(file, &[]).unwrap_err();
        assert!(error.contains("GeoJSON or KML: export"), "{error}");
    }
}
