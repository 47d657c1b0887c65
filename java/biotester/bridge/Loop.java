package biotester.bridge;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The whole test loop, for a Java parser, classifier and labeler. Only arrays of label numbers leave the JVM. */
public final class Loop {
  private static final long STEP_NANOSECONDS = 250_000_000L;

  private final Source source;
  private final Model classifier;
  private final Model labeler;
  private final boolean wholeSentences;
  private final boolean openVectors;
  private final boolean withWords;
  private final Map<String, Integer> numbers = new HashMap<>();
  /** The labels of a sentence, as the parser gave them. */
  private Object[] given = new Object[0];
  private Class<?> lastKind;
  private Field labelField;

  /** What one step found. The arrays have a row for each token, and a row of 0 after each sentence. */
  public static final class Step {
    public int[] predicted = new int[1 << 12];
    public int[] gold = new int[1 << 12];
    public int rows;
    /** Each label first met in this step, in the order of their numbers, followed by the example that got it. */
    public byte[] newLabels;
    public byte[] words;
    final List<String> met = new ArrayList<>();
  }

  public Loop(Source source, Model classifier, Model labeler, boolean wholeSentences, boolean openVectors,
      boolean withWords) {
    this.source = source;
    this.classifier = classifier;
    this.labeler = labeler;
    this.wholeSentences = wholeSentences;
    this.openVectors = openVectors;
    this.withWords = withWords;
  }

  /** Labels about `tokens` more tokens. The step has no rows at the end. */
  public Job step(int tokens) {
    return new Job(() -> {
      Step step = new Step();
      List<Object> words = new ArrayList<>();
      long due = System.nanoTime() + STEP_NANOSECONDS;
      // A chunk for each sentence, so that tokens die young.
      for (Chunk sentence; step.rows < tokens
          && source.readInto(sentence = new Chunk(), wholeSentences, openVectors); ) {
        label(sentence.examples, step);
        if (withWords) {
          sentence.addWordsTo(words);
        }
        if (System.nanoTime() > due) {
          break;
        }
      }
      step.predicted = Arrays.copyOf(step.predicted, step.rows);
      step.gold = Arrays.copyOf(step.gold, step.rows);
      step.newLabels = Strings.pack(step.met);
      step.words = Strings.pack(words);
      return step;
    });
  }

  private void label(List<Object> sentence, Step step) throws IllegalAccessException {
    int size = sentence.size();
    if (step.gold.length <= step.rows + size) {
      step.predicted = Arrays.copyOf(step.predicted, 3 * (step.rows + size));
      step.gold = Arrays.copyOf(step.gold, 3 * (step.rows + size));
    }
    if (given.length < size) {
      given = new Object[2 * size];
    }
    for (int i = 0; i < size; i++) {
      Field field = labelField(sentence.get(i));
      given[i] = field == null ? null : field.get(sentence.get(i));
    }
    for (int i = 0; i < size; i++) {
      Object token = sentence.get(i);
      try {
        step.predicted[step.rows] = number(classifier.discreteValue(token), token, step);
        step.gold[step.rows++] = number(gold(token, given[i]), token, step);
      } catch (Failure failure) {
        boolean alone = !wholeSentences && size == 1;
        failure.where = "on " + ExitGuard.show(token) + " at "
            + (alone ? "example " + source.sentencesRead : "sentence " + source.sentencesRead + ", token " + (i + 1));
        throw failure;
      }
    }
    step.rows++;
  }

  /** The labeler sees the label that the parser gave, whatever the classifier has written over it. */
  private String gold(Object token, Object label) throws IllegalAccessException {
    String extracted = classifier.extractedLabel(token);
    if (extracted != null) {
      return extracted;
    }
    Field field = labelField(token);
    Object written = field == null ? label : field.get(token);
    if (written == label) {
      return labeler.discreteValue(token);
    }
    field.set(token, label);
    String gold = labeler.discreteValue(token);
    field.set(token, written);
    return gold;
  }

  private Field labelField(Object token) {
    if (token.getClass() != lastKind) {
      lastKind = token.getClass();
      labelField = Shape.of(token).field("label");
    }
    return labelField;
  }

  private int number(String label, Object token, Step step) {
    Integer known = numbers.get(label);
    if (known == null) {
      numbers.put(label, known = numbers.size() + 1);
      step.met.add(label);
      step.met.add(ExitGuard.show(token));
    }
    return known;
  }
}
