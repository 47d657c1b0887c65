package biotester.bridge;

import java.lang.reflect.Method;
import java.util.List;

/** A Java parser, read in sentences. */
public final class Source {
  private final Object parser;
  private final Class<?> kind;
  private final Method next;
  private Object held;
  private boolean ended;
  private long examplesRead;
  long sentencesRead;
  private Object lastTaken;
  /** Whether the parser has given the same object twice in a row, and that object is one that can change. */
  public boolean reusesExamples;

  public Source(Object parser) {
    this.parser = parser;
    kind = parser.getClass();
    next = Classes.method(kind, "next", 0);
  }

  /** Calls reset or close, if the parser has it. */
  public Job control(String name) {
    return new Job(() -> {
      Method method = Classes.method(kind, name, 0);
      held = lastTaken = null;
      ended = false;
      examplesRead = sentencesRead = 0;
      return method == null ? null : call(method);
    });
  }

  /** A chunk of about `tokens` tokens, which is empty at the end. */
  public Job read(boolean wholeSentences, int tokens) {
    return new Job(() -> {
      Chunk chunk = new Chunk();
      while (chunk.examples.size() < tokens && readInto(chunk, wholeSentences, false)) {
        // Nothing is read past an example that is no token, for a parser may reuse that object.
        Object last = wholeSentences ? null : chunk.get(chunk.examples.size() - 1);
        if (last != null && !Shape.of(last).isToken) {
          reusesExamples |= last == lastTaken && !isImmutable(last);
          lastTaken = last;
          break;
        }
      }
      return chunk;
    });
  }

  /**
   * Adds one sentence, or returns false at the end. Without `wholeSentences` any example will do, and only tokens
   * that follow each other's links are kept together.
   */
  boolean readInto(Chunk chunk, boolean wholeSentences, boolean openVectors) throws ReflectiveOperationException {
    Object example = take();
    if (example == null) {
      return false;
    }
    Shape shape = Shape.of(example);
    List<Object> examples = chunk.examples;
    int start = examples.size();
    if ((wholeSentences || openVectors) && shape.isVector) {
      chunk.addChildren(example);
    } else {
      if (wholeSentences && !shape.isToken) {
        throw fault("it returned a " + example.getClass().getTypeName() + ", which is neither a Token nor a LinkedVector."
            + " --tester DiscreteTester scores examples one by one.");
      }
      if (wholeSentences && shape.previous.get(example) != null) {
        throw fault(ExitGuard.show(example) + " has a previous token whose `next` was null, which ended the sentence."
            + " Token's constructor does not set the previous token's `next`.");
      }
      examples.add(example);
      for (Object expected; shape.isToken && (expected = shape.next.get(example)) != null; ) {
        Object following = take();
        if (following != expected && wholeSentences) {
          throw fault("it did not return " + ExitGuard.show(expected) + ", which is the last token's `next`.");
        } else if (following != expected) {
          held = following;
          break;
        }
        examples.add(example = following);
      }
      if (wholeSentences) {
        shape.adopter.newInstance(example); // as LBJ does, so that classifiers find `parent`
      }
      chunk.lengths.add(examples.size() - start);
    }
    sentencesRead++;
    return true;
  }

  private static boolean isImmutable(Object example) {
    return example instanceof String || example instanceof Number || example instanceof Boolean
        || example instanceof Character || example instanceof Enum;
  }

  private Object take() {
    Object example = held != null || ended ? held : call(next);
    examplesRead += held == null && example != null ? 1 : 0;
    held = null;
    ended |= example == null;
    return example;
  }

  private Object call(Method method) {
    ExitGuard.calling(kind, null);
    try {
      return method.invoke(parser);
    } catch (Throwable thrown) {
      Failure failure = Failure.of(kind, thrown);
      failure.where = "after " + examplesRead + (examplesRead == 1 ? " example" : " examples");
      throw failure;
    }
  }

  private Failure fault(String message) {
    Failure failure = new Failure(kind, message, null);
    failure.where = "in sentence " + (sentencesRead + 1);
    return failure;
  }
}
