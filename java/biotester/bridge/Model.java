package biotester.bridge;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** A Java classifier or labeler. */
public final class Model {
  private final Object classifier;
  private final Class<?> kind;
  private final Method discreteValue;
  private Class<?> accepted;

  public Model(Object classifier) {
    this.classifier = classifier;
    kind = classifier.getClass();
    discreteValue = Classes.method(kind, "discreteValue", 1);
  }

  /** LBJ Tokens of this classifier's own package family. */
  public Job tokens(int[] lengths, byte[] fields) {
    return new Job(() -> {
      String own = Shape.family(kind, "classify.Classifier");
      String[] families = own == null ? Shape.FAMILIES : new String[] {own};
      for (String family : families) {
        Class<?> token = Classes.named(family + "nlp.seg.Token", kind.getClassLoader());
        if (token != null) {
          return Chunk.ofTokens(token, lengths, fields);
        }
      }
      throw Failure.of(kind, new ClassNotFoundException(families[0] + "nlp.seg.Token"));
    });
  }

  public Job discreteValues(Chunk chunk) {
    return new Job(() -> {
      List<String> values = new ArrayList<>();
      try {
        for (Object example : chunk.examples) {
          values.add(discreteValue(example));
        }
      } catch (Failure failure) {
        failure.index = values.size();
        throw failure;
      }
      return Strings.pack(values);
    });
  }

  public Job discreteValueArray(Object example) {
    return new Job(() -> {
      Method method = Classes.method(kind, "discreteValueArray", 1);
      // The method in LBJ's base class only throws.
      if (method == null || method.getDeclaringClass().getName().endsWith(".classify.Classifier")) {
        return Strings.pack(Arrays.asList(discreteValue(example)));
      }
      Object values = call(method, "discreteValueArray", example);
      if (values == null) {
        throw new Failure(kind, "discreteValueArray returned null. For no answers, return an empty array.", null);
      }
      return Strings.pack(values instanceof Collection ? new ArrayList<>((Collection<?>) values) : Arrays.asList((Object[]) values));
    });
  }

  /** Candidates and their scores in turn, from a Map or from LBJ's ScoreSet. */
  public Job scores(Object example) {
    return new Job(() -> {
      Object scores = call(Classes.method(kind, "scores", 1), "scores", example);
      List<Object> flat = new ArrayList<>();
      if (scores instanceof Map) {
        ((Map<?, ?>) scores).forEach((value, score) -> flat.addAll(Arrays.asList(value, score)));
      } else if (scores != null && Classes.method(scores.getClass(), "toArray", 0) != null) {
        for (Object score : (Object[]) Classes.method(scores.getClass(), "toArray", 0).invoke(scores)) {
          flat.add(score.getClass().getField("value").get(score));
          flat.add(score.getClass().getField("score").get(score));
        }
      } else {
        throw new Failure(kind, "scores returned " + scores + ", which is neither a Map nor a ScoreSet.", null);
      }
      return Strings.pack(flat);
    });
  }

  /** The ids of the columns of a model that gives matrices. */
  public Job candidates() {
    return new Job(() -> {
      Object names = callWith("candidates");
      return Strings.pack(names instanceof Collection ? new ArrayList<>((Collection<?>) names) : Arrays.asList((Object[]) names));
    });
  }

  public Job matrix(String name, String[] entities, String[] predicates) {
    return new Job(() -> callWith(name, entities, predicates));
  }

  public boolean has(String name, int parameters) {
    return Classes.method(kind, name, parameters) != null;
  }

  private Object callWith(String name, Object... arguments) {
    ExitGuard.calling(kind, name);
    try {
      Method method = Classes.method(kind, name, arguments.length);
      if (method == null) {
        throw new Failure(kind, "it has no public " + name + "().", null);
      }
      return method.invoke(classifier, arguments);
    } catch (Throwable thrown) {
      throw Failure.of(kind, thrown);
    }
  }

  public Job invoke(String name, Object example) {
    return new Job(() -> call(Classes.method(kind, name, 1), name, example));
  }

  String discreteValue(Object example) {
    Object value = call(discreteValue, "discreteValue", example);
    if (value != null && !(value instanceof String)) {
      throw new Failure(kind, "discreteValue returned " + value + ", which is no String.", null);
    }
    return (String) value;
  }

  /** LBJ stores an example as its features' numbers and values, and then its labels' numbers and values. */
  private static boolean isExtracted(Object example) {
    return example instanceof Object[] && ((Object[]) example).length > 2
        && ((Object[]) example)[0] instanceof int[] && ((Object[]) example)[2] instanceof int[];
  }

  /** The label in such an example, which only the learner's lexicon can name; null for any other example. */
  String extractedLabel(Object example) {
    Method getter = isExtracted(example) ? Classes.method(kind, "getLabelLexicon", 0) : null;
    if (getter == null) {
      return null;
    }
    try {
      Object lexicon = getter.invoke(classifier);
      int number = ((int[]) ((Object[]) example)[2])[0];
      Object label = lexicon.getClass().getMethod("lookupKey", int.class).invoke(lexicon, number);
      return (String) Classes.method(label.getClass(), "getStringValue", 0).invoke(label);
    } catch (Throwable thrown) {
      throw new Failure(kind, "its lexicon cannot name the label of an example that was extracted earlier ("
          + (thrown.getCause() == null ? thrown : thrown.getCause()) + "). Use the model that extracted it.", null);
    }
  }

  private Object call(Method method, String name, Object example) {
    ExitGuard.calling(kind, example);
    try {
      if (method == null) {
        throw new Failure(kind, "it has no public " + name + "(Object). The order is classifier, labeler, parser.", null);
      }
      if (example.getClass() != accepted) {
        checkInput(example);
      }
      return method.invoke(classifier, example);
    } catch (Throwable thrown) {
      throw Failure.of(kind, thrown);
    }
  }

  public Job takesTokens() {
    return new Job(() -> Shape.family(inputType(), "nlp.Word") != null);
  }

  private Class<?> inputType() throws ReflectiveOperationException {
    Method getter = Classes.method(kind, "getInputType", 0);
    Object name = getter == null ? null : getter.invoke(classifier);
    return name == null ? null : Classes.named(name.toString(), kind.getClassLoader());
  }

  /** A generated classifier would answer an example of another type with System.exit. */
  private void checkInput(Object example) throws ReflectiveOperationException {
    Class<?> wanted = inputType();
    if (isExtracted(example) && Classes.method(kind, "getLabelLexicon", 0) != null) {
      return;
    }
    if (isExtracted(example) && wanted != null && !wanted.isInstance(example)) {
      throw new Failure(kind, "the parser gave an Object[] of features that LBJ extracted earlier. These are scored"
          + " by --tester DiscreteTester, with the learner that extracted them and a Java labeler.", null);
    }
    if (wanted != null && !wanted.isInstance(example)) {
      throw new Failure(kind, "it takes a " + wanted.getName() + " (its getInputType), but the parser gave a "
          + example.getClass().getName() + ". Use a parser that returns that type.", null);
    }
    accepted = example.getClass();
  }
}
