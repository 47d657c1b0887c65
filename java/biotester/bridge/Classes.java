package biotester.bridge;

import java.io.File;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Finds classes by name and builds them from strings. */
public final class Classes {
  static final Loader LOADER = new Loader();

  /** Holds the class path entries that were named after the JVM had started. */
  static final class Loader extends URLClassLoader {
    Loader() {
      super(new URL[0], Classes.class.getClassLoader());
    }

    void add(String path) throws MalformedURLException {
      addURL(new File(path).toURI().toURL());
    }
  }

  private Classes() {}

  public static void addPath(String path) throws MalformedURLException {
    LOADER.add(path);
  }

  /** The class, or null if there is none. Nested classes may be named with dots. */
  public static Job find(String name) {
    return new Job(() -> {
      for (String tried = name; ; tried = tried.replaceFirst("\\.([^.]*)$", "\\$$1")) {
        Class<?> found = named(tried, LOADER);
        if (found != null || !tried.contains(".")) {
          return found;
        }
      }
    });
  }

  static Class<?> named(String name, ClassLoader loader) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  /** A public method, or null. One that takes Object wins over its overloads, as in a call through LBJ's types. */
  static Method method(Class<?> owner, String name, int parameters) {
    Method best = null;
    for (Method method : owner.getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == parameters
          && (best == null || parameters > 0 && method.getParameterTypes()[0] == Object.class)) {
        best = method;
      }
    }
    if (best != null) {
      best.trySetAccessible();
    }
    return best;
  }

  public static Job hasMethod(Class<?> owner, String name, int parameters) {
    return new Job(() -> method(owner, name, parameters) != null);
  }

  /** Whether this names a resource that the class can load. LBJ2's learners look for files alone. */
  public static Job hasResource(Class<?> owner, String name) {
    return new Job(() -> !"LBJ2.".equals(Shape.family(owner, "learn.Learner")) && owner.getResource("/" + name) != null);
  }

  public static Job build(Class<?> kind, String[] arguments) {
    return new Job(() -> {
      ExitGuard.calling(kind, arguments.length == 0 ? null : "the arguments " + Arrays.toString(arguments));
      try {
        Constructor<?>[] constructors = kind.getConstructors();
        Arrays.sort(constructors, Comparator.comparingLong(Classes::conversions).thenComparing(Constructor::toString));
        List<String> offered = new ArrayList<>();
        for (Constructor<?> constructor : constructors) {
          Object[] values = converted(arguments, constructor.getParameterTypes());
          if (values != null) {
            constructor.trySetAccessible();
            return constructor.newInstance(values);
          }
          offered.add(constructor.toString().replaceAll("^[^(]*|java\\.lang\\.", ""));
        }
        throw new Failure(kind, "no public constructor takes " + Arrays.toString(arguments) + "; it has " + offered
            + ". A parser gets the test file first; --classifier-arg, --labeler-arg and --parser-arg add more.", null);
      } catch (Throwable thrown) {
        throw Failure.of(kind, thrown);
      }
    });
  }

  private static long conversions(Constructor<?> constructor) {
    return Arrays.stream(constructor.getParameterTypes()).filter(type -> type != String.class).count();
  }

  private static Object[] converted(String[] arguments, Class<?>[] types) {
    if (arguments.length != types.length) {
      return null;
    }
    Object[] values = new Object[types.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = converted(arguments[i], types[i]);
      if (values[i] == null) {
        return null;
      }
    }
    return values;
  }

  private static Object converted(String text, Class<?> type) {
    try {
      if (type == int.class) {
        return Integer.valueOf(text);
      } else if (type == long.class) {
        return Long.valueOf(text);
      } else if (type == double.class) {
        return Double.valueOf(text);
      } else if (type == float.class) {
        return Float.valueOf(text);
      } else if (type == boolean.class && text.matches("(?i)true|false")) {
        return Boolean.valueOf(text);
      }
    } catch (NumberFormatException notANumber) {
      return null;
    }
    return type.isInstance(text) ? text : type == File.class ? new File(text) : null;
  }
}
