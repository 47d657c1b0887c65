package biotester.bridge;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** What an example's class is in LBJ's terms, in either package family, found without linking against LBJ. */
final class Shape {
  static final String[] FAMILIES = {"LBJ2.", "edu.illinois.cs.cogcomp.lbjava."};

  private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
    @Override
    protected Shape computeValue(Class<?> kind) {
      return new Shape(kind);
    }
  };

  final boolean isToken;
  final boolean isVector;
  Field next;
  Field previous;
  Method size;
  Method get;
  /** LinkedVector(LinkedChild), which adopts a whole chain. */
  Constructor<?> adopter;
  private final Map<String, Field> fields = new HashMap<>();

  static Shape of(Object example) {
    return SHAPES.get(example.getClass());
  }

  /** The package prefix under which a class extends the given LBJ class, or null. */
  static String family(Class<?> kind, String ancestor) {
    for (Class<?> above = kind; above != null; above = above.getSuperclass()) {
      for (String family : FAMILIES) {
        if (above.getName().equals(family + ancestor)) {
          return family;
        }
      }
    }
    return null;
  }

  private Shape(Class<?> kind) {
    String family = family(kind, "parse.LinkedChild");
    isVector = family(kind, "parse.LinkedVector") != null;
    isToken = family != null && !isVector;
    if (isVector) {
      size = Classes.method(kind, "size", 0);
      get = Classes.method(kind, "get", 1);
    }
    if (!isToken) {
      return;
    }
    for (Field field : kind.getFields()) {
      // Token.label hides LinkedChild.label, and the subclass's field is the one in use.
      fields.merge(field.getName(), field, (a, b) -> a.getDeclaringClass().isAssignableFrom(b.getDeclaringClass()) ? b : a);
      field.trySetAccessible();
    }
    try {
      Class<?> child = Class.forName(family + "parse.LinkedChild", false, kind.getClassLoader());
      next = child.getField("next");
      previous = child.getField("previous");
      next.trySetAccessible();
      previous.trySetAccessible();
      adopter = Class.forName(family + "parse.LinkedVector", false, kind.getClassLoader()).getConstructor(child);
    } catch (ReflectiveOperationException unlikeLbj) {
      throw Failure.of(kind, unlikeLbj);
    }
  }

  /** A token's public field, or null if it has none of that name. */
  Field field(String name) {
    return fields.get(name);
  }

  /** The value of such a field, or null. */
  Object read(Object token, String name) {
    try {
      Field field = fields.get(name);
      return field == null ? null : field.get(token);
    } catch (IllegalAccessException hidden) {
      return null;
    }
  }

  void write(Object token, String name, String value) throws IllegalAccessException {
    Field field = fields.get(name);
    if (field != null && field.getType() == String.class) {
      field.set(token, value);
    }
  }
}
