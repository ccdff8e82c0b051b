// What the binding adds to the C API: text, values, errors, lifetimes and callbacks.
// Usage: BindingTest DATABASE, which is binding.yaml compiled.
using System;
using System.Collections.Generic;
using System.Linq;
using Tenon;
using Tenon.Native;
using static Tenon.Native.Api;
using static Tenon.Native.tenon_status;

// Every ray hits half way, and bodies 7 and 3 are points at x = 7 and x = 3.
class TestWorld : IWorld
{
    public Action OnRay = GC.Collect;

    public double_x3 Gravity => new double_x3();

    public bool Ray(double_x3 from, double_x3 to, uint ignored, ref tenon_ray_hit hit, out string surface)
    {
        OnRay();
        hit.point = new double_x3(to.x / 2, to.y / 2, to.z / 2);
        hit.normal = new double_x3(-1, 0, 0);
        surface = "grès";
        return true;
    }

    public IEnumerable<uint> Overlap(double_x3 center, double radius, string tag) =>
        tag == "größe" ? new uint[] { 7, 3 } : new uint[0];

    public bool Closest(uint body, double_x3 point, out double_x3 closest)
    {
        closest = new double_x3(body - 0.5, 0, 0);
        return true;
    }

    public bool Body(uint body, ref tenon_body info, out string name)
    {
        info.position = info.low = info.high = new double_x3(body, 0, 0);
        name = "石" + body;
        return body < 10;
    }

    public bool HasTag(uint body, string tag) => body == 7 && tag == "rund";
}

static class BindingTest
{
    static void Equal<T>(T got, T expected)
    {
        if (!EqualityComparer<T>.Default.Equals(got, expected))
        {
            throw new Exception($"got {got}, expected {expected}");
        }
    }

    static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T expected)
        {
            return expected;
        }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    static void Refuses(tenon_status status, string words, Action action)
    {
        var refusal = Throws<TenonException>(action);
        Equal(refusal.Status, status);
        Equal(refusal.Message.Contains(words) ? words : refusal.Message, words);
    }

    static void Values(Database db)
    {
        var sword = new Assembly(db, "épée");
        var context = new Context(db);
        var outcome = new Outcome(db);
        outcome.Resolve(sword);
        Equal(outcome.IsComplete, false);
        Equal(outcome.Problems().Single().Contains("gem"), true);
        Equal(sword.Path(sword.Attach("ruby", "gem")), "gem");

        string motto = string.Concat(Enumerable.Repeat("剣🗡", 100)); // past the first buffer
        sword.SetOwn("engraving", motto);
        context.Set(db.Variable("power"), 2);
        context.Parse("weather=rain");
        outcome.Resolve(new Assembly(db, sword.Text), context, new Assembly(db, "épée+damage=45"));
        Equal(outcome.Number("dégâts"), (10 + 5) * 2 + 1);
        Equal(outcome.Number("blows"), 3);
        Equal(outcome.Read("blows", sword.Find("gem")).HasValue, false);
        Equal(outcome.Read("engraving").Text, motto);
        Equal(outcome.Read("edge").Text, "keen");
        Equal(outcome.Read("tint").Color, 0x102030FFu);
        Equal(string.Join(" ", outcome.Read("kinds").Names), "slash burn");

        var gem = new Assembly(db);
        sword.Detach(1, gem);
        gem.SetOwn("kinds", outcome.Read("kinds"));
        Equal(gem.Text, "ruby+kinds=slash,burn");
    }

    static void Errors(Database db)
    {
        var sword = new Assembly(db, "épée");
        Refuses(TENON_UNKNOWN_ITEM, "'rubis€'", () => sword.Parse("épée+rubis€"));
        Refuses(TENON_UNKNOWN_STAT, "did you mean 'damage'", () => db.Stat("damge"));
        Refuses(TENON_UNKNOWN_POINT, "'hilt'", () => sword.Attach("ruby", "hilt"));
        Refuses(TENON_WRONG_TYPE, "WRONG_TYPE", () => sword.SetOwn("damage", "much"));
        Refuses(TENON_NOT_A_DATABASE, "database", () => new Database(new byte[0]));
        Throws<ArgumentException>(() => sword.Parse("épée\0+ruby"));
        Equal(sword.Text, "épée");
        Equal(sword.Load("épée+émeraude+ruby").Single().Key, "émeraude");
        Equal(sword.PartCount, 2u);
        Equal(sword.Load("épée+kinds=slash,crush").Single().Key, "crush");
        Equal(sword.Text, "épée+kinds=slash");
        using (var removed = new Assembly(db, "ruby"))
        {
            Equal(sword.Path(sword.AttachOrSwap("ruby", removed)), "gem");
            Equal(removed.PartCount, 0u);
        }
    }

    static void Shapes(Database db)
    {
        var outcome = new Outcome(db);
        var shape = new Shape(db);
        outcome.Resolve(new Assembly(db, "épée+ruby"));
        shape.Merge(outcome);
        Equal(shape.PartPose(1).position.y, 2);
        Equal(Math.Round(shape.Info.inertia.z.z, 9), 3 * (1 * 1 + 2 * 2) / 12.0);

        // The signed volume comes out right only if every triangle is there, and faces outwards.
        double_x3[] at = shape.Vertices(0);
        int[] corners = shape.Triangles(0);
        double volume = 0;
        for (int i = 0; i < corners.Length; i += 3)
        {
            double_x3 a = at[corners[i]], b = at[corners[i + 1]], c = at[corners[i + 2]];
            volume += a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
        }
        Equal(volume / 6, 1 * 2 * 3);
    }

    static Command[] Look(Runner runner, uint actor)
    {
        runner.Send(actor, "look", new Dictionary<string, Value> { ["tag"] = "größe", ["towards"] = new double_x3(8, 0, 0) });
        runner.Tick(0.5);
        return runner.Commands();
    }

    static void Effects(Database db)
    {
        var world = new TestWorld();
        var runner = new Runner(db, world);
        var probe = new Assembly(db, "probe");
        uint actor = runner.Add(probe);
        Command[] seen = Look(runner, actor);
        Equal(string.Join(" ", seen.Select(command => command.Name)), "probing ray_hit found found lists");
        Equal(runner.Param(seen[0].Effect, "reach").Number, 2);
        Equal(seen[1].Arguments["surface"].Text, "grès");
        Equal(seen[1].Arguments["distance"].Number, 4);
        Equal(seen[2].Arguments["name"].Text, "石3");
        Equal(seen[2].Arguments["near"].Vec.x, 2.5);
        Equal(seen[3].Arguments["round"].Number - seen[2].Arguments["round"].Number, 1);
        Equal(string.Join(" ", seen[4].Arguments["bodies"].Members), "3 7");
        Equal(Math.Round(seen[4].Arguments["points"].Points[1].x, 9), Math.Round(Math.Sqrt(0.5) / 2, 9));

        byte[] snapshot = runner.Save();
        world.OnRay = () => throw new DivideByZeroException();
        Throws<DivideByZeroException>(() => Look(runner, actor));
        Equal(runner.Commands()[0].Arguments["distance"].Number, 8); // a miss
        world.OnRay = runner.Dispose;
        Throws<InvalidOperationException>(() => Look(runner, actor));
        runner.GetAssembly(actor, probe);
        Equal(probe.Text, "probe+uses=3");
        runner.Restore(snapshot);
        Equal(runner.GetRestoreChanges().Length, 0);
        runner.GetAssembly(actor, probe);
        Equal(probe.Text, "probe+uses=1");

        runner.Send(actor, "ask", new Dictionary<string, Value> { ["who"] = Value.Body(99) });
        runner.Tick(0.5);
        Equal(runner.Commands()[0].Fault.StartsWith("binding.yaml:"), true);
    }

    static void RawCalls(Database db)
    {
        var outcome = new Outcome(db);
        outcome.Resolve(new Assembly(db, "épée+ruby"));
        var numbers = new double[2];
        Equal(tenon_read_numbers(outcome.Handle, TENON_ROOT, new[] { db.Stat("damage"), db.Stat("edge") }, 2, numbers), TENON_OK);
        Equal(string.Join(" ", numbers), "15 1");

        var step = new tenon_step { size = Memory.SizeOf<tenon_step>() };
        Equal(tenon_explain(outcome.Handle, TENON_ROOT, db.Stat("damage"), out uint count), TENON_OK);
        Equal(tenon_explain_step(outcome.Handle, count - 1, ref step), TENON_OK);
        Equal($"{Utf8.Decode(tenon_op_name(step.op))} {step.operand.number} {Utf8.Decode(step.place.pack)}", "add 5 binding");
    }

    // One small object for each frame would fill the nursery several times over.
    static void FramesMakeNoGarbage(Database db)
    {
        var sword = new Assembly(db, "épée+ruby");
        var context = new Context(db);
        var outcome = new Outcome(db);
        var runner = new Runner(db, new TestWorld());
        uint power = db.Variable("power"), harm = db.Stat("dégâts");
        GC.Collect();
        int collections = GC.CollectionCount(0);
        for (int frame = 0; frame < 500000; frame++)
        {
            context.Set(power, frame);
            outcome.Resolve(sword, context);
            runner.Tick(0.02);
            Equal(outcome.Number(harm) + runner.Commands().Length, 15.0 * frame);
        }
        Equal(GC.CollectionCount(0), collections);
    }

    static void Main(string[] arguments)
    {
        var db = Database.Load(arguments[0]);
        Values(db);
        Errors(db);
        Shapes(db);
        Effects(db);
        RawCalls(db);
        FramesMakeNoGarbage(db);

        var survivor = new Assembly(db, "ruby");
        db.Dispose();
        Throws<ObjectDisposedException>(() => survivor.Parse("ruby"));
        Throws<ObjectDisposedException>(() => new Outcome(db));
        survivor.Dispose();
        db.Dispose();
    }
}
