//! The only program of the scratch course. Its model is a file, so a test can change it unbuilt.

use std::{env, fs, process, thread, time::Duration};

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => print!(
            "{}",
            fs::read_to_string("model.txt").unwrap().replace('\r', "")
        ),
        ["--server", program] => print!("{}", fs::read_to_string(program).unwrap()),
        ["--chart", file] => {
            fs::write(file, "<svg>chart</svg>\n").unwrap();
            println!("wrote {file}");
        }
        ["--refuse"] => {
            eprintln!("error: refused");
            println!("so far so good");
            process::exit(2);
        }
        ["--pid"] => println!("{}", process::id()),
        ["--panic"] => panic!("on purpose"),
        ["--hang"] => thread::sleep(Duration::from_secs(60)),
        _ => println!("{arguments:?}"),
    }
}
