// Tenon's runtime for C#: Unity (Mono and IL2CPP), Godot and .NET. Add this file to the project,
// and the runtime as a native library named "tenon". Example.cs shows it in use.
//
// The namespace Tenon has classes for the main job. They throw TenonException where C returns a
// status, and what they hand out is a copy, which stays valid. Dispose of each; disposing of a
// Database disposes of all that was made from it. The C rules for threads hold.
//
// Tenon.Native has the whole C API under its C names, so the headers document it. The classes mix
// with it through their Handle.
//
//     in C                            here
//     tenon_db *, void *              IntPtr
//     const char *, passed in         byte[]: Utf8.Encode(text)
//     const T *                       T[], which may be null; for one T, an array of one
//     T *, which the call fills       out T, or ref T for a struct, or T[] for several
//     a pointer returned, or a field  IntPtr: Utf8.Decode(pointer) reads text
//     double[3]                       double_x3
//     a callback                      IntPtr; its delegate type is beside the field
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;
using Tenon.Native;
using static Tenon.Native.Api;

namespace Tenon
{
    /// <summary>A call that the runtime rejected. It has changed nothing.</summary>
    public sealed class TenonException : Exception
    {
        public tenon_status Status { get; }

        public TenonException(tenon_status status, string message) : base(message)
        {
            Status = status;
        }

        public static void Check(tenon_status status)
        {
            if (status != tenon_status.TENON_OK)
            {
                throw new TenonException(status, Utf8.Decode(tenon_status_name(status)));
            }
        }

        public static void Check(tenon_status status, ref tenon_error error)
        {
            if (status != tenon_status.TENON_OK)
            {
                throw new TenonException(status, error.message.ToString());
            }
        }
    }

    /// <summary>Something in the runtime's memory. It has no finalizer.</summary>
    public abstract class Resource : IDisposable
    {
        internal IntPtr handle;

        public IntPtr Handle =>
            handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(GetType().Name);

        public virtual void Dispose()
        {
            if (handle != IntPtr.Zero)
            {
                Release();
                handle = IntPtr.Zero;
            }
        }

        internal abstract void Release();

        internal static IntPtr HandleOf(Resource optional) => optional?.Handle ?? IntPtr.Zero;

        internal static void Check(tenon_status status) => TenonException.Check(status);

        internal static void Check(tenon_status status, ref tenon_error error) =>
            TenonException.Check(status, ref error);
    }

    /// <summary>Something made from a database, which it must not outlive.</summary>
    public abstract class Dependent : Resource
    {
        public Database Database { get; }

        internal Dependent(Database database)
        {
            Database = database;
        }

        internal void Adopt(tenon_status created)
        {
            Check(created);
            lock (Database.Dependents)
            {
                Database.Dependents.Add(this);
            }
        }

        public override void Dispose()
        {
            base.Dispose();
            lock (Database.Dependents)
            {
                Database.Dependents.Remove(this);
            }
        }
    }

    /// <summary>A compiled database. Any number of threads may use it.</summary>
    public sealed class Database : Resource
    {
        internal readonly HashSet<Dependent> Dependents = new HashSet<Dependent>();
        readonly IntPtr copy;

        /// <summary>Opens a copy of the bytes, such as a TextAsset's or a file's.</summary>
        public Database(byte[] bytes)
        {
            copy = Marshal.AllocHGlobal(bytes.Length);
            Marshal.Copy(bytes, 0, copy, bytes.Length);
            var error = new tenon_error();
            var status = tenon_db_open(copy, (UIntPtr)bytes.Length, null, out handle, ref error);
            if (status != tenon_status.TENON_OK)
            {
                Marshal.FreeHGlobal(copy);
            }
            Check(status, ref error);
        }

        public static Database Load(string path) => new Database(System.IO.File.ReadAllBytes(path));

        public ulong Checksum => tenon_db_checksum(Handle);
        public uint ItemCount => tenon_item_count(Handle);
        public string ItemName(uint item) => Utf8.Decode(tenon_item_name(Handle, item));

        // Ids by name. They hold for this database only.
        public uint Item(string name) => Known(tenon_find_item(Handle, Utf8.Encode(name)), name,
            "item", tenon_name_kind.TENON_ITEM_NAME, tenon_status.TENON_UNKNOWN_ITEM);

        public uint Stat(string name) => Known(tenon_find_stat(Handle, Utf8.Encode(name)), name,
            "stat", tenon_name_kind.TENON_STAT_NAME, tenon_status.TENON_UNKNOWN_STAT);

        public uint Variable(string name) =>
            Known(tenon_find_variable(Handle, Utf8.Encode(name)), name, "variable",
                tenon_name_kind.TENON_VARIABLE_NAME, tenon_status.TENON_UNKNOWN_VARIABLE);

        uint Known(uint id, string name, string noun, tenon_name_kind kind, tenon_status unknown)
        {
            if (id != TENON_NONE)
            {
                return id;
            }
            string near = Utf8.Decode(tenon_nearest_name(Handle, kind, Utf8.Encode(name)));
            string hint = near != null ? $"; did you mean '{near}'?" : "";
            throw new TenonException(unknown, $"unknown {noun} '{name}'{hint}");
        }

        internal override void Release()
        {
            foreach (Dependent dependent in new List<Dependent>(Dependents))
            {
                dependent.Dispose();
            }
            tenon_db_close(handle);
            Marshal.FreeHGlobal(copy);
        }
    }

    /// <summary>A stat's, a variable's or an argument's value. See tenon_value.</summary>
    public struct Value
    {
        public tenon_type Type;
        public uint Domain;
        /// <summary>Also a bool, and a choice's, a body's or an effect's id. NaN is no value.</summary>
        public double Number;
        /// <summary>Also a choice's name.</summary>
        public string Text;
        /// <summary>The ids of flags or of bodies.</summary>
        public uint[] Members;
        /// <summary>The names of flags, when they are handed out.</summary>
        public string[] Names;
        /// <summary>0xRRGGBBAA.</summary>
        public uint Color;
        public double_x3 Vec;
        public double_x3[] Points;

        public bool HasValue => !double.IsNaN(Number);

        public static implicit operator Value(double number) => new Value { Number = number };

        public static implicit operator Value(bool truth) =>
            new Value { Type = tenon_type.TENON_BOOL, Number = truth ? 1 : 0 };

        public static implicit operator Value(string text) =>
            new Value { Type = tenon_type.TENON_TEXT, Text = text };

        public static implicit operator Value(double_x3 vec) =>
            new Value { Type = tenon_type.TENON_VEC, Vec = vec };

        public static Value Body(uint body) =>
            new Value { Type = tenon_type.TENON_BODY, Number = body };

        /// <summary>Copies a value that the C API has just handed out.</summary>
        public Value(Database database, ref tenon_value raw) : this()
        {
            Type = raw.type;
            Domain = raw.domain;
            Number = raw.number;
            Color = raw.color;
            Vec = raw.vec;
            if (Type == tenon_type.TENON_TEXT || Type == tenon_type.TENON_CHOICE)
            {
                Text = Utf8.Decode(raw.text);
            }
            else if (Type == tenon_type.TENON_POINTS)
            {
                Points = Memory.Points(raw.points, raw.member_count);
            }
            else if (Type == tenon_type.TENON_FLAGS || Type == tenon_type.TENON_BODIES)
            {
                Members = Memory.Ids(raw.members, raw.member_count);
            }
            if (Type == tenon_type.TENON_FLAGS)
            {
                Names = new string[Members.Length];
                for (int i = 0; i < Names.Length; i++)
                {
                    Names[i] = Utf8.Decode(tenon_member_name(database.Handle, Domain, Members[i]));
                }
            }
        }

        internal tenon_value ToRaw(Pins pins) => new tenon_value
        {
            type = Type,
            domain = Domain,
            number = Number,
            text = pins.Add(Utf8.Encode(Text ?? "")),
            members = pins.Add(Members),
            points = pins.Add(Points),
            member_count = (uint)((Type == tenon_type.TENON_POINTS ? Points?.Length : Members?.Length) ?? 0),
            color = Color,
            vec = Vec,
        };
    }

    /// <summary>A tree of parts. Parts go by number, which Find gives; the root is 0.</summary>
    public sealed class Assembly : Dependent
    {
        /// <summary>From text such as "rifle+scope", or empty until Parse or Load.</summary>
        public Assembly(Database database, string text = null) : base(database)
        {
            Adopt(tenon_assembly_create(database.Handle, null, out handle));
            try
            {
                if (text != null)
                {
                    Parse(text);
                }
            }
            catch
            {
                Dispose();
                throw;
            }
        }

        public void Parse(string text)
        {
            var error = new tenon_error();
            Check(tenon_assembly_parse(Handle, Utf8.Encode(text), ref error), ref error);
        }

        /// <summary>Reads a save that may be older than the data, and returns each loss with its
        /// reason. The key is a term, one member of a flags value, or "" for a default part that
        /// was removed.</summary>
        public KeyValuePair<string, string>[] Load(string save)
        {
            byte[] text = Utf8.Encode(save);
            var error = new tenon_error();
            Check(tenon_assembly_load(Handle, text, null, 0, out uint count, ref error), ref error);
            var terms = new tenon_dropped_term[count];
            if (count > 0)
            {
                Check(tenon_assembly_load(Handle, text, terms, count, out count, ref error), ref error);
            }
            return Array.ConvertAll(terms, term => new KeyValuePair<string, string>(
                Encoding.UTF8.GetString(text, (int)term.offset, (int)term.length),
                term.reason.message.ToString()));
        }

        /// <summary>The canonical text, for saves and the network.</summary>
        public string Text =>
            Utf8.Written((byte[] buffer, UIntPtr capacity, out UIntPtr length) =>
                tenon_assembly_format(Handle, buffer, capacity, out length));

        public uint PartCount => tenon_part_count(Handle);

        public tenon_part_info Part(uint part)
        {
            var info = new tenon_part_info { size = Memory.SizeOf<tenon_part_info>() };
            Check(tenon_part_get(Handle, part, ref info));
            return info;
        }

        /// <summary>The part at a path such as "barrel.muzzle".</summary>
        public uint Find(string path)
        {
            var error = new tenon_error();
            Check(tenon_part_find(Handle, Utf8.Encode(path), out uint part, ref error), ref error);
            return part;
        }

        public string Path(uint part) =>
            Utf8.Written((byte[] buffer, UIntPtr capacity, out UIntPtr length) =>
                tenon_part_path(Handle, part, buffer, capacity, out length));

        /// <summary>Attaches a new item at the first empty point that it fits, and returns its part.</summary>
        public uint Attach(string item)
        {
            var error = new tenon_error();
            Check(tenon_attach_anywhere(Handle, Database.Item(item), out uint part, ref error), ref error);
            return part;
        }

        /// <summary>The same, but if no empty point fits, it replaces an unlocked default part, which
        /// goes into `removed`.</summary>
        public uint AttachOrSwap(string item, Assembly removed)
        {
            var error = new tenon_error();
            Check(tenon_attach_or_swap(Handle, Database.Item(item), HandleOf(removed), out uint part, ref error),
                ref error);
            return part;
        }

        /// <summary>Attaches a new item at an empty point of a part, and returns its part.</summary>
        public uint Attach(string item, string point, uint part = TENON_ROOT)
        {
            uint id = tenon_find_point(Database.Handle, Part(part).item, Utf8.Encode(point));
            if (id == TENON_NONE)
            {
                throw new TenonException(tenon_status.TENON_UNKNOWN_POINT,
                    $"'{Database.ItemName(Part(part).item)}' has no point '{point}'");
            }
            var error = new tenon_error();
            Check(tenon_attach(Handle, part, id, Database.Item(item), ref error), ref error);
            return tenon_part_at(Handle, part, id);
        }

        /// <summary>Takes a part off, with all that is on it, into `removed` if that is given.</summary>
        public void Detach(uint part, Assembly removed = null)
        {
            var error = new tenon_error();
            Check(tenon_detach(Handle, part, HandleOf(removed), ref error), ref error);
        }

        /// <summary>Gives this copy of an item its own base for a stat.</summary>
        public void SetOwn(string stat, Value value, uint part = TENON_ROOT)
        {
            using (var pins = new Pins())
            {
                Check(tenon_own_set(Handle, part, Database.Stat(stat), new[] { value.ToRaw(pins) }));
            }
        }

        public void Roll(ulong seed, uint part = TENON_ROOT) => Check(tenon_roll(Handle, part, seed));

        internal override void Release() => tenon_assembly_destroy(handle);
    }

    /// <summary>What the game tells the definitions, such as whether the player is aiming.</summary>
    public sealed class Context : Dependent
    {
        public Context(Database database) : base(database)
        {
            Adopt(tenon_context_create(database.Handle, null, out handle));
        }

        public void Set(string variable, Value value)
        {
            using (var pins = new Pins())
            {
                Check(tenon_context_set(Handle, Database.Variable(variable), new[] { value.ToRaw(pins) }));
            }
        }

        /// <summary>For a number, a bool or a choice's id. It makes no garbage.</summary>
        public void Set(uint variable, double number) =>
            Check(tenon_context_set_number(Handle, variable, number));

        /// <summary>Sets one variable of any type from text, such as "weather=rain,fog".</summary>
        public void Parse(string assignment)
        {
            var error = new tenon_error();
            Check(tenon_context_parse(Handle, Utf8.Encode(assignment), ref error), ref error);
        }

        internal override void Release() => tenon_context_destroy(handle);
    }

    /// <summary>What an assembly comes to. Resolving, and reading by id, make no garbage.</summary>
    public sealed class Outcome : Dependent
    {
        public Outcome(Database database) : base(database)
        {
            Adopt(tenon_outcome_create(database.Handle, null, out handle));
        }

        public void Resolve(Assembly assembly, Context context = null, Assembly against = null)
        {
            var error = new tenon_error();
            Check(tenon_resolve_against(Handle, assembly.Handle, HandleOf(against), HandleOf(context),
                ref error), ref error);
        }

        /// <summary>A number, a bool or a choice's id. NaN means that it has no value.</summary>
        public double Number(uint stat, uint part = TENON_ROOT)
        {
            Check(tenon_read_number(Handle, part, stat, out double number));
            return number;
        }

        public double Number(string stat, uint part = TENON_ROOT) => Number(Database.Stat(stat), part);

        public Value Read(string stat, uint part = TENON_ROOT)
        {
            var raw = new tenon_value();
            Check(tenon_read(Handle, part, Database.Stat(stat), ref raw));
            return new Value(Database, ref raw);
        }

        public bool IsComplete
        {
            get
            {
                Check(tenon_is_complete(Handle, out int complete));
                return complete != 0;
            }
        }

        public string[] Problems()
        {
            Check(tenon_problem_count(Handle, out uint count));
            return Memory.List(count, index =>
                Utf8.Written((byte[] buffer, UIntPtr capacity, out UIntPtr length) =>
                    tenon_problem_format(Handle, index, buffer, capacity, out length)));
        }

        internal override void Release() => tenon_outcome_destroy(handle);
    }

    /// <summary>One object's convex pieces and mass, in its host's right-handed space.</summary>
    public sealed class Shape : Dependent
    {
        public Shape(Database database) : base(database)
        {
            Adopt(tenon_shape_create(database.Handle, null, out handle));
        }

        /// <summary>Becomes the shape of the object that a part belongs to.</summary>
        public void Merge(Outcome outcome, uint part = TENON_ROOT)
        {
            var error = new tenon_error();
            Check(tenon_shape_merge(Handle, outcome.Handle, part, ref error), ref error);
        }

        /// <summary>Joins pieces until at most so many are left; 0 lifts the budget.</summary>
        public void Limit(uint maxPieces)
        {
            var error = new tenon_error();
            Check(tenon_shape_limit(Handle, maxPieces, ref error), ref error);
        }

        /// <summary>The number of pieces, the mass, its center and the inertia.</summary>
        public tenon_shape_info Info
        {
            get
            {
                var info = new tenon_shape_info { size = Memory.SizeOf<tenon_shape_info>() };
                Check(tenon_shape_get(Handle, ref info));
                return info;
            }
        }

        public ulong Fingerprint => tenon_shape_fingerprint(Handle);

        public tenon_pose PartPose(uint part)
        {
            var placement = new tenon_placement { size = Memory.SizeOf<tenon_placement>() };
            Check(tenon_shape_part(Handle, part, ref placement));
            return placement.pose;
        }

        /// <summary>A piece's vertices, for a convex collider.</summary>
        public double_x3[] Vertices(uint piece)
        {
            uint count = Hull(piece).vertex_count;
            var numbers = new double[3 * count];
            Check(tenon_shape_vertices(Handle, piece, numbers, count));
            return Memory.Points(numbers);
        }

        /// <summary>Three indices into Vertices for each, counter-clockwise from outside.</summary>
        public int[] Triangles(uint piece)
        {
            tenon_hull hull = Hull(piece);
            var indices = new List<int>();
            for (int face = 0; face < hull.face_count; face++)
            {
                int first = Marshal.ReadInt16(hull.face_starts, 2 * face);
                int end = Marshal.ReadInt16(hull.face_starts, 2 * face + 2);
                for (int corner = first + 2; corner < end; corner++)
                {
                    indices.Add(Marshal.ReadByte(hull.corners, first));
                    indices.Add(Marshal.ReadByte(hull.corners, corner - 1));
                    indices.Add(Marshal.ReadByte(hull.corners, corner));
                }
            }
            return indices.ToArray();
        }

        /// <summary>Whether the segment meets the shape, and if so where, and in which part.</summary>
        public bool Ray(double_x3 from, double_x3 to, out tenon_hit hit)
        {
            hit = new tenon_hit { size = Memory.SizeOf<tenon_hit>() };
            Check(tenon_shape_ray(Handle, new[] { from.x, from.y, from.z }, new[] { to.x, to.y, to.z },
                ref hit));
            return hit.part != TENON_NONE;
        }

        tenon_hull Hull(uint piece)
        {
            var hull = new tenon_hull { size = Memory.SizeOf<tenon_hull>() };
            Check(tenon_shape_piece_hull(Handle, piece, ref hull));
            return hull;
        }

        internal override void Release() => tenon_shape_destroy(handle);
    }

    /// <summary>The game's answers to scripts, as tenon_world describes them. They must not use
    /// the runner that asks.</summary>
    public interface IWorld
    {
        /// <summary>It is read once, when the runner is made.</summary>
        double_x3 Gravity { get; }
        /// <summary>Sets the hit's point and normal, and its body if it has one.</summary>
        bool Ray(double_x3 from, double_x3 to, uint ignored, ref tenon_ray_hit hit, out string surface);
        IEnumerable<uint> Overlap(double_x3 center, double radius, string tag);
        bool Closest(uint body, double_x3 point, out double_x3 closest);
        /// <summary>Sets the body's position, forward, low and high.</summary>
        bool Body(uint body, ref tenon_body info, out string name);
        bool HasTag(uint body, string tag);
    }

    /// <summary>Something for the game to do. See tenon_command.</summary>
    public sealed class Command
    {
        public tenon_command_kind Kind;
        public uint Effect, Spawner, Actor, Part;
        public string Name, EffectName, Asset;
        /// <summary>For a fault: "file:line: why". Otherwise null.</summary>
        public string Fault;
        public readonly Dictionary<string, Value> Arguments = new Dictionary<string, Value>();
    }

    /// <summary>Something that a restore could not keep.</summary>
    public sealed class RestoreChange
    {
        public tenon_restore_change_kind Kind;
        public uint Actor, Effect;
        public string Subject, Message;
    }

    /// <summary>Runs the effects of any number of actors.</summary>
    public sealed class Runner : Dependent
    {
        readonly WorldBridge bridge;
        bool isTicking;

        /// <summary>`options` has the seed and the capacities. No world means empty space.</summary>
        public Runner(Database database, IWorld world = null, tenon_runner_options options = default(tenon_runner_options))
            : base(database)
        {
            options.size = Memory.SizeOf<tenon_runner_options>();
            using (var pins = new Pins())
            {
                if (world != null)
                {
                    bridge = new WorldBridge(world);
                    options.world = pins.Add(new[] { bridge.Callbacks() });
                }
                Adopt(tenon_runner_create(database.Handle, new[] { options }, null, out handle));
            }
        }

        IntPtr Idle => !isTicking ? Handle
            : throw new InvalidOperationException("a world must not use the runner that asks it");

        public double Time => tenon_runner_time(Idle);

        /// <summary>Adds a copy of the assembly, and returns its id as an actor.</summary>
        public uint Add(Assembly assembly, Context context = null)
        {
            Check(tenon_actor_add(Idle, assembly.Handle, HandleOf(context), out uint actor));
            return actor;
        }

        public void Remove(uint actor) => Check(tenon_actor_remove(Idle, actor));

        /// <summary>Copies the actor's assembly, as scripts have left it.</summary>
        public void GetAssembly(uint actor, Assembly copy)
        {
            IntPtr assembly = tenon_actor_assembly(Idle, actor);
            Check(assembly != IntPtr.Zero ? tenon_assembly_copy(copy.Handle, assembly, TENON_ROOT)
                : tenon_status.TENON_BAD_ID);
        }

        public void SetAssembly(uint actor, Assembly assembly) =>
            Check(tenon_actor_set_assembly(Idle, actor, assembly.Handle));

        public void SetContext(uint actor, Context context) =>
            Check(tenon_actor_set_context(Idle, actor, HandleOf(context)));

        public void SetPose(uint actor, tenon_pose pose, double_x3 velocity = default(double_x3)) =>
            Check(tenon_actor_set_pose(Idle, actor, ref pose.position, ref pose.rotation, ref velocity));

        public void SetPartPose(uint actor, uint part, tenon_pose pose) =>
            Check(tenon_actor_set_part_pose(Idle, actor, part, ref pose.position, ref pose.rotation));

        public void SetHolder(uint actor, uint body) => Check(tenon_actor_set_holder(Idle, actor, body));

        /// <summary>Sends an event to all the actor's effects, in the next tick.</summary>
        public void Send(uint actor, string name, IDictionary<string, Value> arguments = null)
        {
            using (var pins = new Pins())
            {
                var raw = new List<tenon_argument>();
                foreach (var pair in arguments ?? new Dictionary<string, Value>())
                {
                    IntPtr key = pins.Add(Utf8.Encode(pair.Key));
                    raw.Add(new tenon_argument { name = key, value = pair.Value.ToRaw(pins) });
                }
                Check(tenon_actor_send(Idle, actor, Utf8.Encode(name), raw.ToArray(), (uint)raw.Count));
            }
        }

        /// <summary>Runs one tick. If the world throws, that question finds nothing, the tick is
        /// finished, and the exception is thrown from here; Commands still has the tick's.</summary>
        public void Tick(double seconds)
        {
            IntPtr runner = Idle;
            bridge?.ForgetTexts();
            isTicking = true;
            tenon_status status = tenon_tick(runner, seconds);
            isTicking = false;
            bridge?.Rethrow();
            Check(status);
        }

        /// <summary>Those of the latest tick. A tick that has none makes no garbage.</summary>
        public Command[] Commands()
        {
            uint count = tenon_command_count(Idle);
            return count > 0 ? Memory.List(count, CommandAt) : Array.Empty<Command>();
        }

        Command CommandAt(uint index)
        {
            var raw = new tenon_command { size = Memory.SizeOf<tenon_command>() };
            Check(tenon_command_get(Handle, index, ref raw));
            var command = new Command
            {
                Kind = raw.kind,
                Effect = raw.effect,
                Spawner = raw.spawner,
                Actor = raw.actor,
                Part = raw.part,
                Name = Utf8.Decode(raw.name),
                EffectName = Utf8.Decode(raw.effect_name),
                Asset = Utf8.Decode(raw.asset),
                Fault = raw.kind != tenon_command_kind.TENON_COMMAND_FAULT ? null
                    : $"{Utf8.Decode(raw.place.file)}:{raw.place.line}: {Utf8.Decode(raw.message)}",
            };
            for (uint i = 0; i < raw.argument_count; i++)
            {
                var argument = new tenon_argument();
                Check(tenon_command_argument(Handle, index, i, ref argument));
                command.Arguments[Utf8.Decode(argument.name)] = new Value(Database, ref argument.value);
            }
            return command;
        }

        /// <summary>Where a running effect is, for the renderer.</summary>
        public tenon_effect_status Effect(uint effect)
        {
            var status = new tenon_effect_status { size = Memory.SizeOf<tenon_effect_status>() };
            Check(tenon_effect_get(Idle, effect, ref status));
            return status;
        }

        public Value Param(uint effect, string name)
        {
            uint param = tenon_find_param(Database.Handle, Effect(effect).definition, Utf8.Encode(name));
            var argument = new tenon_argument();
            Check(tenon_effect_param(Idle, effect, param, ref argument));
            return new Value(Database, ref argument.value);
        }

        public void Stop(uint effect) => Check(tenon_effect_stop(Idle, effect));

        /// <summary>A snapshot, which restores on any platform and with later builds of the data.</summary>
        public byte[] Save()
        {
            tenon_runner_save(Idle, IntPtr.Zero, UIntPtr.Zero, out UIntPtr size);
            var bytes = new byte[(int)size];
            using (var pins = new Pins())
            {
                Check(tenon_runner_save(Idle, pins.Add(bytes), size, out size));
            }
            return bytes;
        }

        public void Restore(byte[] snapshot)
        {
            var error = new tenon_error();
            using (var pins = new Pins())
            {
                Check(tenon_runner_restore(Idle, pins.Add(snapshot), (UIntPtr)snapshot.Length, ref error),
                    ref error);
            }
        }

        /// <summary>Each restart and loss of the latest successful Restore.</summary>
        public RestoreChange[] GetRestoreChanges() =>
            Memory.List(tenon_restore_change_count(Idle), GetRestoreChange);

        RestoreChange GetRestoreChange(uint index)
        {
            var raw = new tenon_restore_change { size = Memory.SizeOf<tenon_restore_change>() };
            Check(tenon_restore_change_get(Handle, index, ref raw));
            return new RestoreChange
            {
                Kind = raw.kind,
                Actor = raw.actor,
                Effect = raw.effect,
                Subject = Utf8.Decode(raw.subject),
                Message = Utf8.Decode(raw.message)
            };
        }

        internal override void Release()
        {
            tenon_runner_destroy(Idle);
            bridge?.Dispose();
        }
    }

    // IL2CPP can call back only to static methods with an attribute of this name.
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }

    // Turns C's callbacks into calls on an IWorld. No exception may pass through the C frames.
    sealed class WorldBridge : IDisposable
    {
        static readonly tenon_world.ray_callback ray = Ray;
        static readonly tenon_world.overlap_callback overlap = Overlap;
        static readonly tenon_world.closest_callback closest = Closest;
        static readonly tenon_world.body_callback body = Body;
        static readonly tenon_world.has_tag_callback hasTag = HasTag;

        readonly IWorld world;
        readonly Dictionary<string, IntPtr> texts = new Dictionary<string, IntPtr>();
        readonly Pins pins = new Pins();
        GCHandle self;
        ExceptionDispatchInfo failure;

        public WorldBridge(IWorld world)
        {
            this.world = world;
        }

        public tenon_world Callbacks() => new tenon_world
        {
            size = Memory.SizeOf<tenon_world>(),
            gravity = world.Gravity,
            context = GCHandle.ToIntPtr(self = GCHandle.Alloc(this)),
            ray = Marshal.GetFunctionPointerForDelegate(ray),
            overlap = Marshal.GetFunctionPointerForDelegate(overlap),
            closest = Marshal.GetFunctionPointerForDelegate(closest),
            body = Marshal.GetFunctionPointerForDelegate(body),
            has_tag = Marshal.GetFunctionPointerForDelegate(hasTag),
        };

        // Most come up again in the next tick, so they are kept until there are many.
        public void ForgetTexts()
        {
            if (texts.Count > 1024)
            {
                texts.Clear();
                pins.Dispose();
            }
        }

        public void Rethrow()
        {
            ExceptionDispatchInfo first = failure;
            failure = null;
            first?.Throw();
        }

        public void Dispose()
        {
            pins.Dispose();
            self.Free();
        }

        static WorldBridge Of(IntPtr context) => (WorldBridge)GCHandle.FromIntPtr(context).Target;

        IntPtr Keep(string text)
        {
            if (!texts.TryGetValue(text ?? "", out IntPtr kept))
            {
                texts[text ?? ""] = kept = pins.Add(Utf8.Encode(text ?? ""));
            }
            return kept;
        }

        int Fail(Exception exception)
        {
            failure = failure ?? ExceptionDispatchInfo.Capture(exception);
            return 0;
        }

        [MonoPInvokeCallback(typeof(tenon_world.ray_callback))]
        static int Ray(IntPtr context, ref double_x3 from, ref double_x3 to, uint ignored, ref tenon_ray_hit hit)
        {
            WorldBridge bridge = Of(context);
            try
            {
                bool found = bridge.world.Ray(from, to, ignored, ref hit, out string surface);
                hit.surface = bridge.Keep(surface);
                return found ? 1 : 0;
            }
            catch (Exception exception)
            {
                return bridge.Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(tenon_world.overlap_callback))]
        static void Overlap(IntPtr context, ref double_x3 center, double radius, IntPtr tag, IntPtr answer)
        {
            try
            {
                foreach (uint id in Of(context).world.Overlap(center, radius, Utf8.Decode(tag)))
                {
                    tenon_overlap_add(answer, id);
                }
            }
            catch (Exception exception)
            {
                Of(context).Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(tenon_world.closest_callback))]
        static int Closest(IntPtr context, uint id, ref double_x3 point, ref double_x3 found)
        {
            try
            {
                return Of(context).world.Closest(id, point, out found) ? 1 : 0;
            }
            catch (Exception exception)
            {
                return Of(context).Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(tenon_world.body_callback))]
        static int Body(IntPtr context, uint id, ref tenon_body info)
        {
            WorldBridge bridge = Of(context);
            try
            {
                bool found = bridge.world.Body(id, ref info, out string name);
                info.name = bridge.Keep(name);
                return found ? 1 : 0;
            }
            catch (Exception exception)
            {
                return bridge.Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(tenon_world.has_tag_callback))]
        static int HasTag(IntPtr context, uint id, IntPtr tag)
        {
            try
            {
                return Of(context).world.HasTag(id, Utf8.Decode(tag)) ? 1 : 0;
            }
            catch (Exception exception)
            {
                return Of(context).Fail(exception);
            }
        }
    }
}

namespace Tenon.Native
{
    public static partial class Api
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal"; // linked into the player
#else
        const string Library = "tenon";
#endif
        internal const CallingConvention Cdecl = CallingConvention.Cdecl;
    }

    // C's arrays, as structs that need neither `unsafe` nor marshalling.
    public struct double_x3
    {
        public double x, y, z;

        public double_x3(double x, double y, double z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }
    }

    public struct double_x4
    {
        public double x, y, z, w;
    }

    public struct double_x9
    {
        public double_x3 x, y, z; // the rows
    }

    [StructLayout(LayoutKind.Sequential, Size = 508)]
    public struct byte_x508
    {
        public byte first;

        /// <summary>The text that it holds.</summary>
        public override string ToString()
        {
            using (var pins = new Pins())
            {
                return Utf8.Decode(pins.Add(new[] { this }));
            }
        }
    }

    public static class Utf8
    {
        /// <summary>One of the calls that write text.</summary>
        public delegate tenon_status Writer(byte[] buffer, UIntPtr capacity, out UIntPtr length);

        /// <summary>With the NUL that ends it. One inside it would truncate it, so it is rejected.</summary>
        public static byte[] Encode(string text)
        {
            if ((text ?? throw new ArgumentNullException(nameof(text))).IndexOf('\0') >= 0)
            {
                throw new ArgumentException("the text holds a NUL character", nameof(text));
            }
            var bytes = new byte[Encoding.UTF8.GetByteCount(text) + 1];
            Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, 0);
            return bytes;
        }

        /// <summary>NULL gives null.</summary>
        public static string Decode(IntPtr text)
        {
            if (text == IntPtr.Zero)
            {
                return null;
            }
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0)
            {
                length++;
            }
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }

        /// <summary>All that the call writes, however long.</summary>
        public static string Written(Writer write)
        {
            var buffer = new byte[256];
            tenon_status status = write(buffer, (UIntPtr)buffer.Length, out UIntPtr length);
            if (status == tenon_status.TENON_BUFFER_TOO_SMALL)
            {
                buffer = new byte[(int)length + 1];
                status = write(buffer, (UIntPtr)buffer.Length, out length);
            }
            TenonException.Check(status);
            return Encoding.UTF8.GetString(buffer, 0, (int)length);
        }
    }

    /// <summary>Keeps arrays where they are, for a struct's pointers, until it is disposed of.</summary>
    public sealed class Pins : IDisposable
    {
        readonly List<GCHandle> handles = new List<GCHandle>();

        public IntPtr Add<T>(T[] array) where T : struct
        {
            if (array == null)
            {
                return IntPtr.Zero;
            }
            handles.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
            return handles[handles.Count - 1].AddrOfPinnedObject();
        }

        public void Dispose()
        {
            handles.ForEach(handle => handle.Free());
            handles.Clear();
        }
    }

    public static class Memory
    {
        /// <summary>For the `size` that a struct starts with.</summary>
        public static uint SizeOf<T>() where T : struct => (uint)Marshal.SizeOf(typeof(T));

        public static uint[] Ids(IntPtr ids, uint count) =>
            List(count, i => unchecked((uint)Marshal.ReadInt32(ids, 4 * (int)i)));

        public static double_x3[] Points(IntPtr points, uint count)
        {
            var numbers = new double[3 * count];
            if (count > 0)
            {
                Marshal.Copy(points, numbers, 0, numbers.Length);
            }
            return Points(numbers);
        }

        internal static double_x3[] Points(double[] numbers) => List((uint)numbers.Length / 3,
            i => new double_x3(numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]));

        internal static T[] List<T>(uint count, Func<uint, T> element)
        {
            var list = new T[count];
            for (uint i = 0; i < count; i++)
            {
                list[i] = element(i);
            }
            return list;
        }
    }
}

// ---- Below this line, `make update-binding` writes all from the C headers ----

namespace Tenon.Native
{
    public struct tenon_dropped_term
    {
        public uint offset;
        public uint length;
        public tenon_error reason;
    }

    public struct tenon_part_info
    {
        public uint size;
        public uint item;
        public uint parent;
        public uint point;
        public uint host;
        public uint depth;
        public uint end;
    }

    public enum tenon_status
    {
        TENON_OK = 0,
        TENON_OUT_OF_MEMORY = 1,
        TENON_BAD_ID = 2,
        TENON_BAD_ARGUMENT = 3,
        TENON_BUFFER_TOO_SMALL = 4,
        TENON_WRONG_TYPE = 5,
        TENON_EMPTY = 6,
        TENON_PAST_LIMIT = 7,
        TENON_CANNOT_READ = 20,
        TENON_CANNOT_WRITE = 21,
        TENON_NOT_A_DATABASE = 22,
        TENON_WRONG_VERSION = 23,
        TENON_DAMAGED = 24,
        TENON_MISALIGNED = 25,
        TENON_BAD_DEFINITIONS = 26,
        TENON_BAD_SYNTAX = 40,
        TENON_BAD_VALUE = 41,
        TENON_UNKNOWN_ITEM = 42,
        TENON_UNKNOWN_POINT = 43,
        TENON_UNKNOWN_STAT = 44,
        TENON_UNKNOWN_VARIABLE = 45,
        TENON_UNKNOWN_MEMBER = 46,
        TENON_DEFAULT_REMOVED = 47,
        TENON_NO_MOUNT = 60,
        TENON_NOT_ACCEPTED = 61,
        TENON_WRONG_HOST = 62,
        TENON_CONFLICT = 63,
        TENON_NOT_UNIQUE = 64,
        TENON_POINT_TAKEN = 65,
        TENON_POINT_EMPTY = 66,
        TENON_POINT_LOCKED = 67,
        TENON_NO_RECIPE = 80,
        TENON_RECIPE_TIE = 81,
        TENON_FULL = 100,
        TENON_OTHER_DATABASE = 101,
        TENON_OUT_OF_STEPS = 120,
    }

    public struct tenon_error
    {
        public tenon_status status;
        public byte_x508 message;
    }

    public struct tenon_allocator
    {
        public uint size;
        public IntPtr reallocate;
        [UnmanagedFunctionPointer(Api.Cdecl)]
        public delegate IntPtr reallocate_callback(
            IntPtr context, IntPtr memory, UIntPtr old_size, UIntPtr new_size);
        public IntPtr context;
    }

    public enum tenon_name_kind
    {
        TENON_ITEM_NAME = 0,
        TENON_STAT_NAME = 1,
        TENON_VARIABLE_NAME = 2,
        TENON_TAG_NAME = 3,
        TENON_RECIPE_NAME = 4,
    }

    public struct tenon_place
    {
        public IntPtr pack;
        public IntPtr file;
        public uint line;
    }

    public struct tenon_item_info
    {
        public uint size;
        public uint unique;
        public IntPtr name;
        public IntPtr label;
        public IntPtr description;
        public IntPtr tags;
        public uint tag_count;
        public uint point_count;
        public uint mount_count;
        public tenon_place place;
    }

    public struct tenon_joint_info
    {
        public uint size;
        public uint default_item;
        public IntPtr name;
        public IntPtr kind;
        public IntPtr tags;
        public uint tag_count;
        public uint locked;
        public uint required;
        public uint equip;
        public uint replaces;
        public double_x3 at;
        public double_x4 rotation;
    }

    public struct tenon_stat_info
    {
        public uint size;
        public int better;
        public IntPtr name;
        public IntPtr label;
        public IntPtr unit;
        public IntPtr formula;
        public uint state;
        public tenon_value default_value;
        public tenon_place place;
    }

    public struct tenon_known
    {
        public uint size;
        public uint stat_count;
        public IntPtr stats;
    }

    public enum tenon_line_kind
    {
        TENON_LINE_BASE = 0,
        TENON_LINE_ROLL = 1,
        TENON_LINE_MODIFIER = 2,
        TENON_LINE_MOUNT = 3,
        TENON_LINE_POINT = 4,
        TENON_LINE_CONFLICT = 5,
        TENON_LINE_UNIQUE = 6,
        TENON_LINE_REQUIRES = 7,
        TENON_LINE_ACTIVE = 8,
    }

    public struct tenon_line
    {
        public uint size;
        public tenon_line_kind kind;
        public uint stat;
        public tenon_op op;
        public tenon_target target;
        public int benefit;
        public tenon_value value;
        public double high;
        public IntPtr expression;
        public IntPtr condition;
        public IntPtr stack;
        public IntPtr tags;
        public uint tag_count;
        public uint joint;
        public uint count;
        public double step;
    }

    public struct tenon_runner_options
    {
        public uint size;
        public uint max_effects;
        public uint max_coroutines;
        public uint max_commands;
        public uint max_steps_per_resume;
        public uint max_steps_per_tick;
        public uint max_list_bytes;
        public ulong seed;
        public IntPtr world;
    }

    public struct tenon_argument
    {
        public IntPtr name;
        public tenon_value value;
    }

    public enum tenon_command_kind
    {
        TENON_COMMAND_SPAWN = 0,
        TENON_COMMAND_STOP = 1,
        TENON_COMMAND_EMIT = 2,
        TENON_COMMAND_FORCE = 3,
        TENON_COMMAND_DETACH = 4,
        TENON_COMMAND_FAULT = 5,
    }

    public struct tenon_command
    {
        public uint size;
        public tenon_command_kind kind;
        public uint effect;
        public uint spawner;
        public uint actor;
        public uint part;
        public uint argument_count;
        public IntPtr name;
        public IntPtr effect_name;
        public IntPtr asset;
        public IntPtr message;
        public tenon_place place;
    }

    public struct tenon_effect_status
    {
        public uint size;
        public uint definition;
        public uint spawner;
        public uint actor;
        public uint part;
        public uint param_count;
        public uint flying;
        public IntPtr name;
        public IntPtr asset;
        public IntPtr state;
        public double_x3 position;
        public double_x3 forward;
        public double_x3 velocity;
    }

    public enum tenon_restore_change_kind
    {
        TENON_RESTORE_EFFECT_RESTARTED = 0,
        TENON_RESTORE_EFFECT_DROPPED = 1,
        TENON_RESTORE_ACTOR_DROPPED = 2,
        TENON_RESTORE_TERM_DROPPED = 3,
        TENON_RESTORE_VALUE_DROPPED = 4,
        TENON_RESTORE_EVENT_DROPPED = 5,
    }

    public struct tenon_restore_change
    {
        public uint size;
        public tenon_restore_change_kind kind;
        public uint actor;
        public uint effect;
        public IntPtr subject;
        public IntPtr message;
    }

    public enum tenon_op
    {
        TENON_OP_BASE = 0,
        TENON_OP_SET = 1,
        TENON_OP_ADD = 2,
        TENON_OP_SUBTRACT = 3,
        TENON_OP_PERCENT = 4,
        TENON_OP_MULTIPLY = 5,
        TENON_OP_DIVIDE = 6,
        TENON_OP_BONUS = 7,
        TENON_OP_REVERSE = 8,
        TENON_OP_OVERRIDE = 9,
        TENON_OP_AT_LEAST = 10,
        TENON_OP_AT_MOST = 11,
        TENON_OP_ROUND = 12,
        TENON_OP_MIN = 13,
        TENON_OP_MAX = 14,
    }

    public enum tenon_target
    {
        TENON_TO_HOST = 0,
        TENON_TO_PARENT = 1,
        TENON_TO_CHILDREN = 2,
        TENON_TO_SELF = 3,
        TENON_TO_WEARER = 4,
        TENON_TO_OBJECT = 5,
        TENON_TO_ALL = 6,
    }

    public enum tenon_verdict
    {
        TENON_APPLIED = 0,
        TENON_REACHES_NOBODY = 1,
        TENON_LACKS_TAG = 2,
        TENON_INACTIVE = 3,
        TENON_CONDITION_FALSE = 4,
        TENON_HAS_NO_VALUE = 5,
        TENON_OUTRANKED = 6,
        TENON_PAST_STACK = 7,
    }

    public enum tenon_origin
    {
        TENON_FROM_DEFAULT = 0,
        TENON_FROM_FORMULA = 1,
        TENON_FROM_ITEM = 2,
        TENON_FROM_OWN_VALUE = 3,
    }

    public struct tenon_step
    {
        public uint size;
        public tenon_op op;
        public tenon_verdict verdict;
        public tenon_origin origin;
        public uint part;
        public tenon_target target;
        public double weight;
        public tenon_value operand;
        public tenon_value result;
        public IntPtr expression;
        public IntPtr condition;
        public IntPtr stack;
        public tenon_place place;
    }

    public struct tenon_fits_options
    {
        public uint size;
        public uint item_count;
        public IntPtr items;
        public IntPtr context;
        public IntPtr other;
        public uint swaps;
        public uint skip_repeats;
    }

    public struct tenon_fit
    {
        public uint size;
        public uint item;
        public uint part;
        public uint point;
        public uint repeats;
        public uint replaced;
        public uint placed;
        public uint change_count;
        public uint gain_count;
        public uint loss_count;
    }

    public struct tenon_change
    {
        public uint size;
        public uint part;
        public uint stat;
        public int benefit;
        public tenon_value before;
        public tenon_value after;
    }

    public struct tenon_point_verdict
    {
        public uint size;
        public uint part;
        public uint point;
        public tenon_error reason;
    }

    public enum tenon_problem_kind
    {
        TENON_PROBLEM_EMPTY_POINT = 0,
        TENON_PROBLEM_REQUIREMENT = 1,
        TENON_PROBLEM_SKIPPED = 2,
    }

    public struct tenon_problem
    {
        public uint size;
        public tenon_problem_kind kind;
        public uint part;
        public uint point;
        public uint stat;
        public IntPtr expression;
    }

    public struct tenon_effect_info
    {
        public uint size;
        public uint effect;
        public uint part;
        public uint param_count;
        public IntPtr name;
        public IntPtr asset;
    }

    public struct tenon_recipe_info
    {
        public uint size;
        public uint makes;
        public uint count;
        public int priority;
        public IntPtr name;
        public IntPtr condition;
        public IntPtr inputs;
        public uint input_count;
    }

    public struct tenon_count_info
    {
        public uint size;
        public uint omits_self_nesting;
    }

    public struct tenon_limit
    {
        public uint stat;
        public double least;
        public double most;
    }

    public struct tenon_search_options
    {
        public uint size;
        public uint stat;
        public uint minimize;
        public uint top;
        public IntPtr assembly;
        public IntPtr goal;
        public IntPtr limits;
        public uint limit_count;
        public uint inventory_count;
        public IntPtr inventory;
        public IntPtr context;
        public IntPtr against;
        public ulong max_setup_steps;
    }

    public struct tenon_search_info
    {
        public uint size;
        public uint result_count;
        public uint proven;
        public double bound;
        public ulong steps;
    }

    public struct tenon_shape_info
    {
        public uint size;
        public uint host;
        public uint piece_count;
        public uint dropped_count;
        public uint hidden_count;
        public double mass;
        public double_x3 center;
        public double_x9 inertia;
    }

    public struct tenon_pose
    {
        public double_x3 position;
        public double_x4 rotation;
    }

    public struct tenon_placement
    {
        public uint size;
        public tenon_pose pose;
        public IntPtr model;
    }

    public enum tenon_piece_fate
    {
        TENON_PIECE_STANDS = 0,
        TENON_PIECE_JOINED = 1,
        TENON_PIECE_OFF = 2,
        TENON_PIECE_REPLACED = 3,
        TENON_PIECE_COVERED = 4,
    }

    public struct tenon_piece_info
    {
        public uint size;
        public tenon_piece_fate fate;
        public uint part;
        public uint hull;
        public tenon_pose pose;
    }

    public struct tenon_hull
    {
        public uint size;
        public uint vertex_count;
        public uint face_count;
        public double volume;
        public IntPtr vertices;
        public IntPtr planes;
        public IntPtr face_starts;
        public IntPtr corners;
    }

    public struct tenon_hit
    {
        public uint size;
        public uint part;
        public double distance;
        public double_x3 point;
        public double_x3 normal;
    }

    public enum tenon_type
    {
        TENON_NUMBER = 0,
        TENON_BOOL = 1,
        TENON_CHOICE = 2,
        TENON_FLAGS = 3,
        TENON_COLOR = 4,
        TENON_TEXT = 5,
        TENON_VEC = 8,
        TENON_BODY = 9,
        TENON_EFFECT = 10,
        TENON_POINTS = 11,
        TENON_BODIES = 12,
    }

    public struct tenon_value
    {
        public tenon_type type;
        public uint domain;
        public double number;
        public IntPtr text;
        public IntPtr members;
        public uint member_count;
        public uint color;
        public double_x3 vec;
        public IntPtr points;
    }

    public struct tenon_ray_hit
    {
        public uint size;
        public uint hit;
        public uint body;
        public double_x3 point;
        public double_x3 normal;
        public double distance;
        public IntPtr surface;
    }

    public struct tenon_body
    {
        public uint size;
        public double_x3 position;
        public double_x3 forward;
        public double_x3 low;
        public double_x3 high;
        public IntPtr name;
    }

    public enum tenon_trace
    {
        TENON_TRACE_RAY = 0,
        TENON_TRACE_SIGHT = 1,
        TENON_TRACE_CONE = 2,
        TENON_TRACE_AIM = 3,
        TENON_TRACE_FLIGHT = 4,
    }

    public struct tenon_world
    {
        public uint size;
        public IntPtr context;
        public double_x3 gravity;
        public IntPtr ray;
        [UnmanagedFunctionPointer(Api.Cdecl)]
        public delegate int ray_callback(
            IntPtr context, ref double_x3 from, ref double_x3 to, uint ignored,
            ref tenon_ray_hit hit);
        public IntPtr overlap;
        [UnmanagedFunctionPointer(Api.Cdecl)]
        public delegate void overlap_callback(
            IntPtr context, ref double_x3 center, double radius, IntPtr tag,
            IntPtr overlap);
        public IntPtr closest;
        [UnmanagedFunctionPointer(Api.Cdecl)]
        public delegate int closest_callback(
            IntPtr context, uint body, ref double_x3 point, ref double_x3 closest);
        public IntPtr body;
        [UnmanagedFunctionPointer(Api.Cdecl)]
        public delegate int body_callback(
            IntPtr context, uint body, ref tenon_body info);
        public IntPtr has_tag;
        [UnmanagedFunctionPointer(Api.Cdecl)]
        public delegate int has_tag_callback(
            IntPtr context, uint body, IntPtr tag);
        public IntPtr trace;
        [UnmanagedFunctionPointer(Api.Cdecl)]
        public delegate void trace_callback(
            IntPtr context, tenon_trace kind, IntPtr points, uint count);
    }

    public struct tenon_view
    {
        public uint size;
        public double_x3 from;
        public double_x3 direction;
        public double degrees;
        public double range;
    }

    public struct tenon_throw
    {
        public uint size;
        public uint ignored;
        public double_x3 from;
        public double_x3 velocity;
        public double gravity;
        public double bounce;
        public double step;
    }

    public static partial class Api
    {
        public const uint TENON_ROOT = 0u;
        public const uint TENON_MAX_PARTS = 256;
        public const uint TENON_MAX_DEPTH = 16;
        public const uint TENON_MAX_TEXT_LENGTH = 16777216;
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_assembly_create(
            IntPtr db, tenon_allocator[] allocator, out IntPtr assembly);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_assembly_destroy(
            IntPtr assembly);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_assembly_start(
            IntPtr assembly, uint item, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_assembly_copy(
            IntPtr assembly, IntPtr source, uint part);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_assembly_parse(
            IntPtr assembly, byte[] text, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_assembly_load(
            IntPtr assembly, byte[] text, [In, Out] tenon_dropped_term[] dropped,
            uint capacity, out uint count, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_assembly_format(
            IntPtr assembly, [In, Out] byte[] buffer, UIntPtr capacity, out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_attach(
            IntPtr assembly, uint part, uint point, uint item, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_can_attach(
            IntPtr assembly, uint part, uint point, uint item, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_attach_anywhere(
            IntPtr assembly, uint item, out uint placed, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_attach_or_swap(
            IntPtr assembly, uint item, IntPtr removed, out uint placed, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_swap(
            IntPtr assembly, uint part, uint point, IntPtr incoming, IntPtr removed,
            ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_detach(
            IntPtr assembly, uint part, IntPtr removed, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_own_set(
            IntPtr assembly, uint part, uint stat, tenon_value[] value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_own_set_number(
            IntPtr assembly, uint part, uint stat, double number);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_own_get(
            IntPtr assembly, uint part, uint stat, ref tenon_value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_own_clear(
            IntPtr assembly, uint part, uint stat);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_roll(
            IntPtr assembly, uint part, ulong seed);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_part_count(
            IntPtr assembly);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_part_get(
            IntPtr assembly, uint part, ref tenon_part_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_part_at(
            IntPtr assembly, uint part, uint point);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_part_find(
            IntPtr assembly, byte[] path, out uint part, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_part_path(
            IntPtr assembly, uint part, [In, Out] byte[] buffer, UIntPtr capacity,
            out UIntPtr length);
        public const string TENON_VERSION = "0.1.0";
        public const uint TENON_NONE = 0xFFFFFFFFu;
        public const uint TENON_MAX_NAME = 255;
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_status_name(
            tenon_status status);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_buffer_allocator(
            IntPtr buffer, UIntPtr capacity, ref tenon_allocator allocator);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_context_create(
            IntPtr db, tenon_allocator[] allocator, out IntPtr context);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_context_destroy(
            IntPtr context);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_context_set(
            IntPtr context, uint variable, tenon_value[] value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_context_set_number(
            IntPtr context, uint variable, double number);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_context_parse(
            IntPtr context, byte[] assignment, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_context_get(
            IntPtr context, uint variable, ref tenon_value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_db_open(
            IntPtr bytes, UIntPtr size, tenon_allocator[] allocator, out IntPtr db,
            ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_db_load(
            byte[] path, tenon_allocator[] allocator, out IntPtr db, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_db_close(
            IntPtr db);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong tenon_db_checksum(
            IntPtr db);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_find_item(
            IntPtr db, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_find_stat(
            IntPtr db, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_find_variable(
            IntPtr db, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_find_tag(
            IntPtr db, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_find_recipe(
            IntPtr db, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_find_member(
            IntPtr db, uint domain, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_find_point(
            IntPtr db, uint item, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_item_count(
            IntPtr db);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_stat_count(
            IntPtr db);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_variable_count(
            IntPtr db);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_tag_count(
            IntPtr db);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_recipe_count(
            IntPtr db);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_member_count(
            IntPtr db, uint domain);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_item_name(
            IntPtr db, uint item);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_stat_name(
            IntPtr db, uint stat);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_variable_name(
            IntPtr db, uint variable);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_tag_name(
            IntPtr db, uint tag);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_recipe_name(
            IntPtr db, uint recipe);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_member_name(
            IntPtr db, uint domain, uint member);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_nearest_name(
            IntPtr db, tenon_name_kind kind, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_item_get(
            IntPtr db, uint item, ref tenon_item_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int tenon_item_has_tag(
            IntPtr db, uint item, uint tag);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_point_get(
            IntPtr db, uint item, uint point, ref tenon_joint_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_mount_get(
            IntPtr db, uint item, uint mount, ref tenon_joint_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_stat_get(
            IntPtr db, uint stat, ref tenon_stat_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_variable_default(
            IntPtr db, uint variable, ref tenon_value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_describe(
            IntPtr db, uint item, tenon_known[] known, ref uint cursor, ref tenon_line line);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_line_format(
            IntPtr db, uint item, tenon_line[] line, [In, Out] byte[] buffer,
            UIntPtr capacity, out UIntPtr length);
        public const uint TENON_MAX_ARGUMENTS = 32;
        public const uint TENON_MAX_PARAMS = 64;
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_runner_create(
            IntPtr db, tenon_runner_options[] options, tenon_allocator[] allocator,
            out IntPtr runner);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_runner_destroy(
            IntPtr runner);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_add(
            IntPtr runner, IntPtr assembly, IntPtr context, out uint actor);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_remove(
            IntPtr runner, uint actor);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_actor_assembly(
            IntPtr runner, uint actor);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_set_assembly(
            IntPtr runner, uint actor, IntPtr assembly);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_set_context(
            IntPtr runner, uint actor, IntPtr context);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_set_other(
            IntPtr runner, uint actor, IntPtr other);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_outcome(
            IntPtr runner, uint actor, out IntPtr outcome);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_set_pose(
            IntPtr runner, uint actor, ref double_x3 position, ref double_x4 rotation,
            ref double_x3 velocity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_set_part_pose(
            IntPtr runner, uint actor, uint part, ref double_x3 position,
            ref double_x4 rotation);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_set_holder(
            IntPtr runner, uint actor, uint body);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_actor_send(
            IntPtr runner, uint actor, byte[] @event, tenon_argument[] arguments,
            uint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_effect_send(
            IntPtr runner, uint effect, byte[] @event, tenon_argument[] arguments,
            uint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_event_argument_type(
            IntPtr db, byte[] @event, byte[] argument, ref tenon_value type);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_tick(
            IntPtr runner, double dt);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tenon_runner_time(
            IntPtr runner);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_command_count(
            IntPtr runner);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_command_get(
            IntPtr runner, uint index, ref tenon_command command);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_command_argument(
            IntPtr runner, uint index, uint argument, ref tenon_argument result);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_runner_effects(
            IntPtr runner, [In, Out] uint[] effects, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_effect_get(
            IntPtr runner, uint effect, ref tenon_effect_status status);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_find_param(
            IntPtr db, uint definition, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_effect_param(
            IntPtr runner, uint effect, uint param, ref tenon_argument result);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_effect_set_param(
            IntPtr runner, uint effect, uint param, tenon_value[] value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_effect_stop(
            IntPtr runner, uint effect);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_runner_save(
            IntPtr runner, IntPtr buffer, UIntPtr capacity, out UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_runner_restore(
            IntPtr runner, IntPtr bytes, UIntPtr size, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_restore_change_count(
            IntPtr runner);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_restore_change_get(
            IntPtr runner, uint index, ref tenon_restore_change change);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_explain(
            IntPtr outcome, uint part, uint stat, out uint step_count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_explain_step(
            IntPtr outcome, uint index, ref tenon_step step);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_op_name(
            tenon_op op);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_target_name(
            tenon_target target);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_verdict_text(
            tenon_verdict verdict);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fits_create(
            IntPtr db, tenon_allocator[] allocator, out IntPtr fits);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_fits_destroy(
            IntPtr fits);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fits_start(
            IntPtr fits, IntPtr assembly, tenon_fits_options[] options, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fits_next(
            IntPtr fits, ref uint steps, ref tenon_fit fit);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fits_change(
            IntPtr fits, uint index, ref tenon_change change);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_fits_outcome(
            IntPtr fits);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fits_why(
            IntPtr fits, uint item, uint index, ref tenon_point_verdict verdict);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_outcome_create(
            IntPtr db, tenon_allocator[] allocator, out IntPtr outcome);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_outcome_destroy(
            IntPtr outcome);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_resolve(
            IntPtr outcome, IntPtr assembly, IntPtr context, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_resolve_against(
            IntPtr outcome, IntPtr assembly, IntPtr other, IntPtr context,
            ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_outcome_assembly(
            IntPtr outcome);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_read_number(
            IntPtr outcome, uint part, uint stat, out double number);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_read_numbers(
            IntPtr outcome, uint part, uint[] stats, uint count, [In, Out] double[] numbers);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_read(
            IntPtr outcome, uint part, uint stat, ref tenon_value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_read_flag(
            IntPtr outcome, uint part, uint stat, uint member, out int has);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_stats_in_play(
            IntPtr outcome, uint part, out IntPtr stats, out uint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_is_complete(
            IntPtr outcome, out int complete);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_problem_count(
            IntPtr outcome, out uint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_problem_get(
            IntPtr outcome, uint index, ref tenon_problem problem);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_problem_format(
            IntPtr outcome, uint index, [In, Out] byte[] buffer, UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_outcome_effect_count(
            IntPtr outcome, out uint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_outcome_effect(
            IntPtr outcome, uint index, ref tenon_effect_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_outcome_effect_param(
            IntPtr outcome, uint index, uint param, out IntPtr name, ref tenon_value value);
        public const uint TENON_MAX_RECIPE_INPUTS = 256;
        public const uint TENON_MAX_RECIPE_COUNT = 65536;
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_recipe_get(
            IntPtr db, uint recipe, ref tenon_recipe_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fusion_create(
            IntPtr db, tenon_allocator[] allocator, out IntPtr fusion);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_fusion_destroy(
            IntPtr fusion);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fusion_options(
            IntPtr fusion, IntPtr[] inputs, uint count, IntPtr context, out IntPtr recipes,
            out uint recipe_count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fuse(
            IntPtr fusion, IntPtr[] inputs, uint count, IntPtr context, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_fuse_with(
            IntPtr fusion, uint recipe, IntPtr[] inputs, uint count, IntPtr context,
            ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_fusion_recipe(
            IntPtr fusion);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_fusion_made_count(
            IntPtr fusion);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_fusion_made(
            IntPtr fusion, uint index);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_fusion_returned_count(
            IntPtr fusion);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_fusion_returned(
            IntPtr fusion, uint index);
        public const uint TENON_MAX_TOP = 10000;
        public const uint TENON_DEFAULT_SETUP_STEPS = 50000000;
        public const uint TENON_MAX_COUNT_DIGITS = 4095;
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_count_assemblies(
            IntPtr db, byte[] assembly, ulong steps, tenon_allocator[] allocator,
            [In, Out] byte[] buffer, UIntPtr capacity, out UIntPtr length,
            ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_count_assemblies_with_info(
            IntPtr db, byte[] assembly, ulong steps, tenon_allocator[] allocator,
            [In, Out] byte[] buffer, UIntPtr capacity, out UIntPtr length,
            ref tenon_count_info info, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_search_create(
            IntPtr db, tenon_search_options[] options, tenon_allocator[] allocator,
            out IntPtr search, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_search_destroy(
            IntPtr search);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_search_run(
            IntPtr search, ulong steps);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_search_get(
            IntPtr search, ref tenon_search_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_search_uses_roll_middles(
            IntPtr search);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_search_result(
            IntPtr search, uint index, IntPtr assembly, out double value);
        public const uint TENON_MAX_PIECES = 1024;
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_create(
            IntPtr db, tenon_allocator[] allocator, out IntPtr shape);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_shape_destroy(
            IntPtr shape);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_merge(
            IntPtr shape, IntPtr outcome, uint part, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_limit(
            IntPtr shape, uint max_pieces, ref tenon_error error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_get(
            IntPtr shape, ref tenon_shape_info info);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_shape_bounds(
            IntPtr shape, [In, Out] double[] low, [In, Out] double[] high);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong tenon_shape_fingerprint(
            IntPtr shape);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_part(
            IntPtr shape, uint part, ref tenon_placement placement);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_point(
            IntPtr shape, uint part, uint point, ref tenon_pose pose);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_hidden(
            IntPtr shape, uint index, out uint part, out uint point);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_piece(
            IntPtr shape, uint piece, ref tenon_piece_info info);
        public const uint TENON_MAX_HULL_VERTICES = 255;
        public const uint TENON_MAX_HULL_FACES = 506;
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tenon_hull_count(
            IntPtr db);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_hull_get(
            IntPtr db, uint id, ref tenon_hull hull);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_piece_hull(
            IntPtr shape, uint piece, ref tenon_hull hull);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_vertices(
            IntPtr shape, uint piece, [In, Out] double[] vertices, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_planes(
            IntPtr shape, uint piece, [In, Out] double[] planes, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_ray(
            IntPtr shape, double[] from, double[] to, ref tenon_hit hit);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_closest(
            IntPtr shape, double[] point, ref tenon_hit hit);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_shape_contains(
            IntPtr shape, double[] point, out uint part);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_value_format(
            IntPtr db, tenon_value[] value, [In, Out] byte[] buffer, UIntPtr capacity,
            out UIntPtr length);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tenon_type_name(
            tenon_type type);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tenon_overlap_add(
            IntPtr overlap, uint body);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_ray(
            tenon_world[] world, ref double_x3 from, ref double_x3 to, uint ignored,
            ref tenon_ray_hit hit);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tenon_view_angle(
            ref double_x3 from, ref double_x3 direction, ref double_x3 point);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_sees(
            tenon_world[] world, tenon_view[] view, uint body, out uint seen);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_cone(
            tenon_world[] world, tenon_view[] view, ref double_x3 up, [In, Out] double[] points,
            uint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_within(
            tenon_world[] world, ref double_x3 center, double radius, byte[] tag,
            [In, Out] uint[] bodies, uint capacity, out uint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_nearest(
            tenon_world[] world, ref double_x3 center, byte[] tag, out uint body);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_closest(
            tenon_world[] world, uint body, ref double_x3 point, ref double_x3 closest);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern tenon_status tenon_throw_path(
            tenon_world[] world, tenon_throw[] thrown, [In, Out] double[] points,
            uint capacity, out uint count);
    }
}
