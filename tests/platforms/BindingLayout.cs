// Prints, as C assertions, the sizes, offsets and values that Mono gives the binding's raw half,
// and as comments the functions that it imports. drift.sh compiles them against the headers.
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Tenon.Native;

static class BindingLayout
{
    const BindingFlags Statics = BindingFlags.Public | BindingFlags.Static;

    static void Assert(string expression, object value) =>
        Console.WriteLine($"_Static_assert({expression} == {value}, \"{expression}\");");

    static int SizeOf(Type type) =>
        Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type) : type);

    static void PrintStruct(Type type)
    {
        // Only a struct that needs no marshalling can be pinned.
        GCHandle.Alloc(Activator.CreateInstance(type), GCHandleType.Pinned).Free();
        foreach (FieldInfo field in type.GetFields())
        {
            Assert($"offsetof({type.Name}, {field.Name})", Marshal.OffsetOf(type, field.Name));
            Assert($"sizeof((({type.Name} *)0)->{field.Name})", SizeOf(field.FieldType));
        }
    }

    static void PrintConstants(Type type)
    {
        foreach (FieldInfo field in type.GetFields(Statics).Where(f => f.FieldType != typeof(string)))
        {
            Assert(field.Name, field.GetRawConstantValue());
        }
    }

    static void Main()
    {
        foreach (Type type in typeof(Api).Assembly.GetTypes().Where(t => t.Name.StartsWith("tenon_")))
        {
            Assert($"sizeof({type.Name})", SizeOf(type));
            if (type.IsEnum)
            {
                PrintConstants(type);
            }
            else
            {
                PrintStruct(type);
            }
        }
        PrintConstants(typeof(Api));
        foreach (MethodInfo method in typeof(Api).GetMethods(Statics))
        {
            Console.WriteLine("// imports " + method.Name);
        }
    }
}
