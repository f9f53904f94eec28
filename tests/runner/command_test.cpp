// The `kiln` command, run from a copy installed in a temporary folder.
#include <gtest/gtest.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

class Command : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out, err;
  };

  void SetUp() override {
    std::string pattern = (fs::temp_directory_path() / "kiln-XXXXXX").string();
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    root = pattern;
    for (const char* folder : {"install/bin", "install/lib", "work"})
      fs::create_directories(root / folder);
    fs::copy(RUNNER, root / "install/bin/kiln");
    fs::create_symlink(root / "install/bin/kiln", root / "work/kiln");
  }

  void TearDown() override { fs::remove_all(root); }

  void write(const fs::path& name, const std::string& text) const {
    std::ofstream(root / name) << text;
  }

  Result shell(const std::string& command, const std::string& input = "") const {
    write("in", input);
    const std::string line =
        "cd '" + root.string() + "/work' && " + command + " <../in >../out 2>../err";
    const int status =
        std::system(line.c_str());  // NOLINT(bugprone-command-processor): for its redirection
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(root / "out"),
            contents(root / "err")};
  }

  Result run_script(const std::string& script, const std::string& arguments = "",
                    const std::string& input = "") const {
    write("work/main.q", script);
    return shell("./kiln main.q " + arguments, input);
  }

  fs::path root;
};

TEST_F(Command, PrintsResultsButNotAssignmentsOrNulls) {
  const Result result = run_script(
      "1+1\na:3\na+:1\na;\n::\nshow a\n0N!`b;\n-1\"out\";\n-2\"err\";\n1\"no "
      "newline\";\n\\\n'ignored\n");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "2\n4\n`b\nout\nno newline");
  EXPECT_EQ(result.err, "err\n");
}

TEST_F(Command, RunsAScriptSavedOnWindows) {
  const Result result = run_script("\xef\xbb\xbf/ a comment\r\nf:{x+\r\n  1}\r\n\r\nf 2\r\n");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "3\n");
}

TEST_F(Command, ReadsStandardInputAfterTheScript) {
  const Result result = run_script("a:20\n", "", "a+1\n\\\\\na+2\n");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "21\n");
}

TEST_F(Command, GoesOnAfterAnErrorOnStandardInputButFails) {
  const Result result = shell("./kiln", "1+`a\n2\n");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, "2\n");
  EXPECT_EQ(result.err, "'type\n");
}

TEST_F(Command, ExitsWithTheGivenStatus) {
  const Result result = run_script(".z.exit:{-1 string x;}\n{exit x}7\n-1\"unreached\"\n");
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.out, "7\n");
}

TEST_F(Command, NamesTheFileAndLineOfAnError) {
  write("work/inner.q", "/ comment\n\nf:{\n  x+`a}\nf 1\n");
  const Result result = run_script("1\n\\l inner.q\n2\n", "", "3\n");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, "1\n");
  EXPECT_EQ(result.err, "'type\n  inner.q:5: f 1\n  main.q:2: \\l inner.q\n");
}

TEST_F(Command, NamesTheVeryLineOfAParseError) {
  EXPECT_EQ(run_script("f:{\n/ comment\n  1;\n  2)}\n").err, "')\n  main.q:4:   2)}\n");
}

TEST_F(Command, FailsOnAMissingScript) {
  const Result result = shell("./kiln absent.q");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.err, "'absent.q. OS reports: No such file or directory\n");
}

TEST_F(Command, PassesArguments) {
  EXPECT_EQ(run_script("0N!(.z.f;.z.x;.z.q);\n", "-n 30 -q 'a b'").out,
            "(`main.q;(\"-n\";\"30\";\"a b\");1b)\n");
}

TEST_F(Command, PromptsAtATerminalAndSurvivesErrorsAndInterrupts) {
  write("work/main.q", "'`early\n");
  int terminal = -1;
  const pid_t child = forkpty(&terminal, nullptr, nullptr, nullptr);
  ASSERT_GE(child, 0);
  if (child == 0) {
    execl(RUNNER, "kiln", (root / "work/main.q").c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  std::string unread;
  const auto exchange = [&](std::string_view typed, std::string_view wanted) {
    EXPECT_EQ(::write(terminal, typed.data(), typed.size()), std::ssize(typed));
    pollfd waiting{terminal, POLLIN, 0};
    for (char c = 0;
         !unread.ends_with(wanted) && poll(&waiting, 1, 10'000) == 1 && read(terminal, &c, 1) == 1;)
      unread += c;
    EXPECT_TRUE(unread.ends_with(wanted)) << "wanted " << wanted << " but read " << unread;
    unread.clear();
  };
  exchange("", "'early");
  exchange("", "q)");
  exchange("-1 string 6*7;while[1b]\n", "42");
  exchange("\x03", "'stop");
  exchange("", "q)");
  exchange("half a line", "line");
  exchange("\x03", "");
  exchange("\n\\d .inner\n", "q.inner)");
  exchange("exit 5\n", "");
  int status = 0;
  waitpid(child, &status, 0);
  close(terminal);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 5);
}

TEST_F(Command, HasHelpAndAVersion) {
  EXPECT_TRUE(shell("./kiln --help").out.starts_with("Usage: kiln"));
  EXPECT_EQ(shell("./kiln --version").out, "kiln " KILN_VERSION "\n");
}

TEST_F(Command, LooksBesideItsInstallationLast) {
  fs::copy(EXTENSION, root / "install/lib/sample.so");
  write("install/lib/sample.q", "-1\"installed\";\n");
  const std::string script = "\\l sample.q\n(`sample 2:`subtract,2)[5;3]\n";
  EXPECT_EQ(run_script(script).out, "installed\n2\n");

  fs::create_directories(root / "home/l64");
  fs::rename(root / "install/lib/sample.so", root / "home/l64/sample.so");
  write("home/sample.q", "-1\"home\";\n");
  EXPECT_EQ(shell("QHOME=../home ./kiln main.q").out, "home\n2\n");

  write("work/sample.q", "-1\"here\";\n");
  EXPECT_EQ(shell("QHOME=../home ./kiln main.q").out, "here\n2\n");
}

TEST_F(Command, ExportsExactlyTheCApi) {
  std::set<std::string> declared, exported;
  const std::string header = contents(CAPI_HEADER);
  std::istringstream declarations(header.substr(header.find("extern \"C\"")));
  for (std::string word; declarations >> word;) {
    if (word.find('(') != std::string::npos) declared.insert(word.substr(0, word.find('(')));
  }
  std::istringstream symbols(shell("nm -D --defined-only kiln").out);
  for (std::string address, kind, name; symbols >> address >> kind >> name;) {
    if (kind == "T" || kind == "W") exported.insert(name);
  }
  EXPECT_EQ(exported, declared);
  EXPECT_TRUE(declared.contains("ktn"));
}

TEST_F(Command, LeavesTheChoiceOfCppLibraryToExtensions) {
  if (std::getenv("KILN_SANITIZER")) GTEST_SKIP() << "a sanitizer needs one from the start";
  const std::string needs = shell("readelf -d kiln").out;
  EXPECT_NE(needs.find("libc.so"), std::string::npos);
  for (const char* unwanted : {"libstdc++", "libgcc_s", "RPATH", "RUNPATH"})
    EXPECT_EQ(needs.find(unwanted), std::string::npos) << unwanted;
}

}  // namespace
