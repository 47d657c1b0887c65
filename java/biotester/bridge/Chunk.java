package biotester.bridge;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;

/** Examples that stay in the JVM, in sentences. Python holds the chunk and names its members by position. */
public final class Chunk {
  /** The fields that Python's Token shares with LBJ's, in the order in which they cross. */
  private static final String[] FIELDS = {"form", "partOfSpeech", "label", "type", "lemma"};

  final List<Object> examples = new ArrayList<>();
  final List<Integer> lengths = new ArrayList<>();

  public Object get(int index) {
    return examples.get(index);
  }

  public void add(Object example) {
    examples.add(example);
    lengths.add(1);
  }

  public void addFrom(Chunk other, int[] indices) {
    for (int index : indices) {
      examples.add(other.examples.get(index));
    }
  }

  public int[] lengths() {
    return lengths.stream().mapToInt(Integer::intValue).toArray();
  }

  /** For each example: 1 for a token, plus 2 if it has a previous and 4 if it has a next; 8 for a LinkedVector. */
  public byte[] kinds() throws IllegalAccessException {
    byte[] kinds = new byte[examples.size()];
    for (int i = 0; i < kinds.length; i++) {
      Object example = examples.get(i);
      Shape shape = Shape.of(example);
      int links = !shape.isToken ? 0 : (shape.previous.get(example) == null ? 1 : 3) + (shape.next.get(example) == null ? 0 : 4);
      kinds[i] = (byte) (shape.isVector ? 8 : links);
    }
    return kinds;
  }

  public byte[] fields() {
    List<Object> values = new ArrayList<>();
    for (Object example : examples) {
      Shape shape = Shape.of(example);
      for (String name : FIELDS) {
        values.add(shape.read(example, name));
      }
    }
    return Strings.pack(values);
  }

  /** One sentence's words, and an empty one for its end. */
  void addWordsTo(List<Object> words) {
    for (Object example : examples) {
      Object form = Shape.of(example).read(example, "form");
      words.add(form == null ? ExitGuard.show(example) : form);
    }
    words.add("");
  }

  public void setFields(int[] indices, byte[] packed) throws IllegalAccessException {
    List<String> values = Strings.unpack(packed);
    for (int i = 0; i < values.size(); i++) {
      Object token = examples.get(indices[i / FIELDS.length]);
      Shape.of(token).write(token, FIELDS[i % FIELDS.length], values.get(i));
    }
  }

  /** A token's public field by name, which sees the subclass's where one hides another. */
  public Object field(int index, String name) {
    return Shape.of(get(index)).read(get(index), name);
  }

  /** The children of a LinkedVector, as one sentence. */
  public static Chunk ofVector(Object vector) throws ReflectiveOperationException {
    Chunk chunk = new Chunk();
    chunk.addChildren(vector);
    return chunk;
  }

  void addChildren(Object vector) throws ReflectiveOperationException {
    Shape shape = Shape.of(vector);
    int size = (Integer) shape.size.invoke(vector);
    for (int i = 0; i < size; i++) {
      examples.add(shape.get.invoke(vector, i));
    }
    lengths.add(size);
  }

  /** Real LBJ Tokens, linked and each sentence in its LinkedVector. */
  static Chunk ofTokens(Class<?> tokenClass, int[] lengths, byte[] packed) throws ReflectiveOperationException {
    Class<?> wordClass = tokenClass.getSuperclass();
    Constructor<?> newWord = wordClass.getConstructor(String.class, String.class);
    Constructor<?> newToken = tokenClass.getConstructor(wordClass, tokenClass, String.class);
    List<String> values = Strings.unpack(packed);
    Chunk chunk = new Chunk();
    int at = 0;
    for (int length : lengths) {
      Object previous = null;
      for (int i = 0; i < length; i++, at += FIELDS.length) {
        Object word = newWord.newInstance(values.get(at), values.get(at + 1));
        Object token = newToken.newInstance(word, previous, values.get(at + 2));
        Shape shape = Shape.of(token);
        shape.write(token, "type", values.get(at + 3));
        shape.write(token, "lemma", values.get(at + 4));
        if (previous != null) {
          shape.next.set(previous, token);
        }
        chunk.examples.add(token);
        previous = token;
      }
      Shape.of(previous).adopter.newInstance(previous);
      chunk.lengths.add(length);
    }
    return chunk;
  }
}
