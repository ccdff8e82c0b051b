// Merges a rifle, takes its shape, and throws a firebomb into a world that is written in C#. Each
// result is checked against the arithmetic beside it.
//
//     make all demo
//     mcs runtime/bindings/*.cs -out:build/example.exe
//     LD_LIBRARY_PATH=build mono build/example.exe build/samples.tenon
using System;
using System.Collections.Generic;
using Tenon;
using Tenon.Native;

// Level ground at y = 0, and no bodies. A game would ask its physics engine.
class Snowfield : IWorld
{
    public double_x3 Gravity => new double_x3(0, -10, 0);

    public bool Ray(double_x3 from, double_x3 to, uint ignored, ref tenon_ray_hit hit, out string surface)
    {
        double share = from.y / (from.y - to.y);
        hit.point = new double_x3(from.x + share * (to.x - from.x), 0, from.z + share * (to.z - from.z));
        hit.normal = new double_x3(0, 1, 0);
        surface = "snow";
        return from.y >= 0 && to.y < 0;
    }

    public IEnumerable<uint> Overlap(double_x3 center, double radius, string tag) => new uint[0];

    public bool Closest(uint body, double_x3 point, out double_x3 closest)
    {
        closest = point;
        return false;
    }

    public bool Body(uint body, ref tenon_body info, out string name)
    {
        name = null;
        return false;
    }

    public bool HasTag(uint body, string tag) => false;
}

static class Example
{
    static void Show(string what, double number, double expected, double slack = 1e-9)
    {
        Console.WriteLine($"{what}: {number:0.###}");
        if (!(Math.Abs(number - expected) <= slack))
        {
            throw new Exception($"{what} is {number}, but should be {expected}");
        }
    }

    static void MergeRifle(Database items)
    {
        using (var rifle = new Assembly(items, "rifle+coil_barrel"))
        using (var context = new Context(items))
        using (var outcome = new Outcome(items))
        using (var shape = new Shape(items))
        {
            rifle.Attach("scope");
            context.Set("aiming", true);
            outcome.Resolve(rifle, context);
            Console.WriteLine(rifle.Text + ": " + string.Join(", ", outcome.Read("damage_types").Names));
            Show("damage", outcome.Number("damage"), (24 + 6) * 1.2);
            Show("fire rate", outcome.Number("fire_rate"), 4 * 0.75);

            shape.Merge(outcome);
            shape.Limit(4);
            Show("colliders", shape.Info.piece_count, 4);
            shape.Ray(new double_x3(2, 0, 0), new double_x3(0, 0, 0), out tenon_hit hit);
            Show("the end of the " + rifle.Path(hit.part), hit.point.x, 0.25 + 0.55, 1e-4);

            try
            {
                rifle.Attach("scope");
            }
            catch (TenonException refusal)
            {
                Console.WriteLine(refusal.Message);
            }
            Show("parts", rifle.PartCount, 4); // the rifle, its barrel, its cell and one scope
        }
    }

    // How far away it bursts, or NaN.
    static double ThrowFirebomb(Database items, double height, double speed)
    {
        using (var bomb = new Assembly(items, "molotov"))
        using (var runner = new Runner(items, new Snowfield()))
        {
            uint actor = runner.Add(bomb);
            runner.SetPose(actor, new tenon_pose { position = { y = height }, rotation = { w = 1 } });
            runner.Send(actor, "throw", new Dictionary<string, Value> { ["speed"] = speed });
            while (runner.Time < 5)
            {
                runner.Tick(0.02);
                foreach (Command command in runner.Commands())
                {
                    if (command.Kind == tenon_command_kind.TENON_COMMAND_SPAWN && command.Asset == "fx/burst_floor")
                    {
                        return command.Arguments["position"].Vec.x;
                    }
                }
            }
            return double.NaN;
        }
    }

    static void Main(string[] arguments)
    {
        using (var items = Database.Load(arguments[0]))
        {
            MergeRifle(items);
            // At 10 m/s², a fall of 5 m takes one second.
            Show("the throw", ThrowFirebomb(items, height: 5, speed: 8), 8, 0.01);
        }
    }
}
