package biotester.bridge;

/** A plug-in's System.exit ends Python too. This makes it end with a message and status 2, never as a success. */
public final class ExitGuard {
  /** Each job has a new one, for the collector charges more for writing to an old object, and each token does. */
  static ExitGuard now = new ExitGuard();

  /** The plug-in last called, and what it was given. */
  private Class<?> plugin;
  private Object input;

  static void calling(Class<?> plugin, Object input) {
    now.plugin = plugin;
    now.input = input;
  }

  ExitGuard() {}

  public static void install() {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> now.check()));
  }

  private void check() {
    for (StackTraceElement[] frames : Thread.getAllStackTraces().values()) {
      for (StackTraceElement frame : frames) {
        boolean exiting = frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit");
        // With no line to show, it was the Python program that asked to exit.
        if (exiting && !Failure.line(plugin, frames).isEmpty()) {
          try {
            System.err.println("error: " + (plugin == null ? "a Java plug-in" : plugin.getName())
                + " called System.exit" + Failure.line(plugin, frames) + (input == null ? "" : " on " + show(input))
                + ". Nothing was scored; see what it printed above.");
            System.err.flush();
          } finally {
            Runtime.getRuntime().halt(2);
          }
        }
      }
    }
  }

  static String show(Object example) {
    String text;
    try {
      Object form = Shape.of(example).read(example, "form");
      text = form == null ? String.valueOf(example) : "Token('" + form + "')";
    } catch (RuntimeException unprintable) {
      text = "a " + example.getClass().getName();
    }
    return text.length() > 200 ? text.substring(0, 200) + "..." : text;
  }
}
