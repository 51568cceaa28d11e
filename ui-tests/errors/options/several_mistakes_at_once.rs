use subs_runtime::prelude::*;

struct Weapon;

#[derive(NetEvent)]
#[route_near(positon)]
struct Hit {
    position: [f32; 3],
    #[field(codec = Unrom(8))]
    heat: f32,
    #[field(codec = F16)]
    level: u8,
    name: String,
    weapon: Weapon,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
