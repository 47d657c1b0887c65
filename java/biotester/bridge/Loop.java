package biotester.bridge;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The whole test loop, for a Java parser, classifier and labeler. Only arrays of label numbers leave the JVM. */
public final class Loop {
  private static final long STEP_NANOSECONDS = 250_000_000L;

  private final Source source;
  private final Model[] models;
  private final boolean wholeSentences;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final List<String> newLabels = new ArrayList<>();
  private int[] answers = new int[1 << 12];
  private int count;

  public Loop(Source source, Model classifier, Model labeler, boolean wholeSentences) {
    this.source = source;
    this.models = new Model[] {classifier, labeler};
    this.wholeSentences = wholeSentences;
  }

  /** Labels about `tokens` more tokens and returns their chunk, which is empty at the end. */
  public Job step(int tokens) {
    return new Job(() -> {
      Chunk chunk = new Chunk();
      long due = System.nanoTime() + STEP_NANOSECONDS;
      count = 0;
      newLabels.clear();
      for (int start = 0; start < tokens && source.readInto(chunk, wholeSentences); start = chunk.examples.size()) {
        label(chunk.examples.subList(start, chunk.examples.size()));
        if (System.nanoTime() > due) {
          break;
        }
      }
      return chunk;
    });
  }

  /** For each token of the last step, the classifier's label number and then the labeler's. */
  public int[] answers() {
    return Arrays.copyOf(answers, count);
  }

  /** The labels first met in the last step, in the order of their numbers. */
  public byte[] newLabels() {
    return Strings.pack(newLabels);
  }

  private void label(List<Object> sentence) {
    if (answers.length < count + 2 * sentence.size()) {
      answers = Arrays.copyOf(answers, 2 * (count + 2 * sentence.size()));
    }
    for (int i = 0; i < sentence.size(); i++) {
      try {
        for (Model model : models) {
          answers[count++] = number(model.discreteValue(sentence.get(i)));
        }
      } catch (Failure failure) {
        boolean alone = !wholeSentences && sentence.size() == 1;
        failure.where = "on " + ExitGuard.show(sentence.get(i)) + " at "
            + (alone ? "example " + source.sentencesRead : "sentence " + source.sentencesRead + ", token " + (i + 1));
        throw failure;
      }
    }
  }

  private int number(String label) {
    Integer known = numbers.get(label);
    if (known == null) {
      numbers.put(label, known = numbers.size());
      newLabels.add(label);
    }
    return known;
  }
}
