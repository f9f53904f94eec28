// A recursive-descent parser. An expression is a term alone, a term applied to the expression on
// its right, or a term, a verb and the expression on their right.
#include <optional>

#include "core/list.h"
#include "eval/apply.h"
#include "parse/lexer.h"
#include "parse/syntax.h"
#include "verbs/verbs.h"

namespace q {
namespace {

constexpr int deepest_tree = 2000;

template <class... Nodes>
Node node_of(Node::Kind kind, Nodes... nodes) {
  std::vector<Node> children;
  children.reserve(sizeof...(nodes));
  (children.push_back(std::move(nodes)), ...);
  return branch_node(kind, std::move(children));
}

bool is_plain_assignment(const Node& node) {
  return node.kind == Node::Kind::assignment && node.makes_local;
}

// The name q gives an unnamed column: that of the left argument of arithmetic, or else the last.
Symbol inferred_name(const Node& node) {
  const Node* inner = &node;
  while (inner->kind == Node::Kind::call || inner->kind == Node::Kind::list ||
         inner->kind == Node::Kind::conditional) {
    const Value& function = inner->children[0].value;
    const bool is_arithmetic =
        inner->kind == Node::Kind::call && inner->children[0].kind == Node::Kind::constant &&
        function.is(type::binary) &&
        std::string_view("+-*%&|").find(primitive_of(function).name) != std::string_view::npos;
    inner = is_arithmetic ? &inner->children[1] : &inner->children.back();
  }
  if (inner->kind != Node::Kind::name) return intern("x");
  const std::string_view name = inner->name;
  return intern(name == "i" ? "x" : name.substr(name.rfind('.') + 1));
}

void add_named(std::vector<NamedNode>& all, Node node) {
  const bool named = is_plain_assignment(node);
  const std::string stem = named ? node.name : inferred_name(node);
  Symbol name = intern(stem);
  for (int copy = 1; !named && std::ranges::count(all, name, &NamedNode::name) > 0; ++copy)
    name = intern(stem + std::to_string(copy));
  all.push_back({name, named ? std::move(node.children[0]) : std::move(node)});
}

class Parser {
 public:
  Parser(std::string_view source, Symbol context)
      : source_(source), tokens_(tokenize(source)), context_(context) {}

  Node run() {
    try {
      if (peek().kind == Token::Kind::name && peek(1).text == "::" && peek().text[0] != '.' &&
          peek(2).kind != Token::Kind::end)
        fail("nyi");  // a view
      return branch_node(Node::Kind::sequence, items_until("", identity()));
    } catch (Error& error) {
      error.offset = peek().text.begin() - source_.begin();
      throw;
    }
  }

 private:
  // A verb can be used infix. A phrase that ends in one is a function still wanting its argument.
  struct Phrase {
    Node node;
    bool is_verb = false;
  };

  // What else ends an expression, inside a query.
  struct Stops {
    bool comma = false, clause = false, where = false;
  };

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }

  bool accept(std::string_view text) {
    if (peek().text != text) return false;
    at_ += peek().kind != Token::Kind::end;
    return true;
  }

  [[noreturn]] void unexpected() const {
    fail(peek().kind == Token::Kind::end ? opener_ : peek().text);
  }

  void expect(std::string_view text) {
    if (!accept(text)) unexpected();
  }

  bool at_end(size_t ahead = 0) const {
    const std::string_view text = peek(ahead).text;
    if (text.empty() || text == ";" || text == ")" || text == "]" || text == "}") return true;
    if (text == ",") return stops_.comma && peek(ahead + 1).kind != Token::Kind::iterator;
    return (stops_.clause && (text == "by" || text == "from")) || (stops_.where && text == "where");
  }

  // Expressions between semicolons, up to and including a closing bracket.
  std::vector<Node> items_until(std::string_view closer, const Value& when_empty) {
    const Stops outer_stops = std::exchange(stops_, {});
    const std::string_view outer_opener = std::exchange(opener_, closer == ")"   ? "("
                                                                 : closer == "]" ? "["
                                                                 : closer == "}" ? "{"
                                                                                 : "parse");
    std::vector<Node> items;
    do {
      items.push_back(at_end() ? constant_node(when_empty) : expression().node);
    } while (accept(";"));
    expect(closer);
    stops_ = outer_stops;
    opener_ = outer_opener;
    return items;
  }

  bool at_query() const {
    const std::string_view text = peek().text;
    return text == "select" || text == "exec" || text == "update" || text == "delete";
  }

  Phrase expression() {
    check_stack();
    if (at_end()) unexpected();
    if (at_query()) return {query()};
    const bool has_operand = !at_end(1) && peek(1).kind != Token::Kind::iterator;
    if (has_operand && accept(":")) return {node_of(Node::Kind::early_return, expression().node)};
    if (has_operand && peek(1).text != "[" && accept("'"))
      return {node_of(Node::Kind::signal, expression().node)};
    return rest_of_expression(term());
  }

  Phrase rest_of_expression(Phrase left) {
    check_stack();
    if (at_end()) return left;
    if (peek().text == "::" && at_end(1)) {
      ++at_;
      return {std::move(left.node), true};
    }
    if ((peek().text == ":" && peek(1).kind != Token::Kind::iterator) ||
        peek().kind == Token::Kind::modifier)
      return {assignment(std::move(left.node))};
    if (left.is_verb) {
      // q has no prefix form of an operator or a derived function.
      const std::string_view verb = tokens_[at_ - 1].text;
      Phrase right = expression();
      if (!right.is_verb) fail(verb);
      return applied(std::move(left.node), std::move(right));
    }
    if (at_query()) return applied(std::move(left.node), expression());
    Phrase next = term();
    if (!next.is_verb || peek().text == ":")
      return applied(std::move(left.node), rest_of_expression(std::move(next)));
    const bool trailing_null = peek().text == "::" && at_end(1);
    if (at_end()) return {left_section(std::move(next.node), std::move(left.node)), true};
    Phrase right = expression();
    if (right.is_verb || trailing_null)
      return applied(left_section(std::move(next.node), std::move(left.node)),
                     {std::move(right.node), true});
    return {node_of(Node::Kind::call, std::move(next.node), std::move(left.node),
                    std::move(right.node))};
  }

  // A verb with only its left argument. A derived function needs the gap, as it may be unary too.
  static Node left_section(Node verb, Node left) {
    if (verb.kind == Node::Kind::constant)
      return node_of(Node::Kind::call, std::move(verb), std::move(left));
    return node_of(Node::Kind::call, std::move(verb), std::move(left), constant_node(gap()));
  }

  static Phrase applied(Node function, Phrase argument) {
    return {node_of(argument.is_verb ? Node::Kind::train : Node::Kind::call, std::move(function),
                    std::move(argument.node)),
            argument.is_verb};
  }

  Node assignment(Node target) {
    const std::string_view spelling = tokens_[at_++].text;
    if (tokens_[at_ - 2].text == ")") fail("nyi");  // a pattern
    const bool indexed = target.kind == Node::Kind::call;
    const Node& variable = indexed ? target.children[0] : target;
    if (variable.kind != Node::Kind::name) fail("assign");
    std::vector<Node> children;
    children.push_back(expression().node);
    if (indexed)
      std::move(target.children.begin() + 1, target.children.end(), std::back_inserter(children));
    Node node = branch_node(Node::Kind::assignment, std::move(children));
    node.value = find_operator(spelling.substr(0, 1));
    node.name = variable.name;
    node.global = variable.global;
    node.makes_local = spelling == ":" && !indexed && !std::strchr(variable.name, '.');
    return node;
  }

  Phrase term() {
    Phrase phrase = primary();
    while (true) {
      if (accept("[")) {
        std::vector<Node> children = items_until("]", gap());
        if (children.size() == 1 && children[0].kind == Node::Kind::constant &&
            is_gap(children[0].value))
          children[0].value = identity();
        children.insert(children.begin(), std::move(phrase.node));
        phrase = {branch_node(Node::Kind::call, std::move(children))};
      } else if (peek().kind == Token::Kind::iterator) {
        phrase = {node_of(Node::Kind::call, constant_node(iterator()), std::move(phrase.node)),
                  true};
      } else {
        return phrase;
      }
    }
  }

  Value iterator() {
    return coded(type::iterator,
                 std::ranges::find(iterator_glyphs, tokens_[at_++].text) - iterator_glyphs.begin());
  }

  Phrase primary() {
    const Token& token = peek();
    if (token.kind == Token::Kind::iterator) return {constant_node(iterator())};
    if (at_end()) unexpected();
    ++at_;
    switch (token.kind) {
      case Token::Kind::literal:
        return {constant_node(token.value)};
      case Token::Kind::name:
        return named(token.text);
      case Token::Kind::modifier:
        if (token.text != "::") fail("nyi");  // k's unary form
        return {constant_node(identity())};
      case Token::Kind::verb:
        if (token.text == "$" && accept("[")) return {conditional_or_cast()};
        return {constant_node(find_operator(token.text)), true};
      default:
        if (token.text == "[")
          return {branch_node(Node::Kind::sequence, items_until("]", identity()))};
        return {token.text == "{" ? lambda(token) : parenthesised()};
    }
  }

  Phrase named(std::string_view text) {
    if (text == ".z.s") return {{.kind = Node::Kind::self}};
    if (text == "if" || text == "do" || text == "while") {
      if (!accept("[")) fail(peek().text == ":" ? "assign" : text);
      const auto kind = text == "if"   ? Node::Kind::if_statement
                        : text == "do" ? Node::Kind::do_statement
                                       : Node::Kind::while_statement;
      return {branch_node(kind, items_until("]", identity()))};
    }
    const Symbol name = intern(text);
    const Value keyword = find_keyword(name);
    if (!keyword) return {name_node(name, context_)};
    return {constant_node(keyword), keyword.is_function() && rank_of(keyword).least == 2};
  }

  Node conditional_or_cast() {
    std::vector<Node> items = items_until("]", gap());
    if (items.size() < 3) {
      items.insert(items.begin(), constant_node(find_operator("$")));
      return branch_node(Node::Kind::call, std::move(items));
    }
    for (Node& branch : items) {
      if (branch.kind == Node::Kind::constant && is_gap(branch.value)) branch.value = identity();
    }
    return branch_node(Node::Kind::conditional, std::move(items));
  }

  Node parenthesised() {
    if (accept(")")) return constant_node(empty_list());
    if (accept("[")) return table_literal();
    std::vector<Node> items = items_until(")", gap());
    if (items.size() == 1) return std::move(items[0]);
    return branch_node(Node::Kind::list, std::move(items));
  }

  Node table_literal() {
    std::vector<NamedNode> all;
    const auto read_columns = [&](std::string_view closer) {
      for (Node& column : items_until(closer, gap())) {
        if (column.kind != Node::Kind::constant || !is_gap(column.value))
          add_named(all, std::move(column));
      }
      return all.size();
    };
    const size_t key_count = read_columns("]");
    if (read_columns(")") == key_count) fail("nyi");  // a dictionary literal
    std::vector<Symbol> names;
    std::vector<Node> children;
    for (NamedNode& column : all) {
      names.push_back(column.name);
      children.push_back(std::move(column.node));
    }
    Node node = branch_node(Node::Kind::table, std::move(children));
    node.value = vector_of(type::symbol, names);
    node.slot = static_cast<int>(key_count);
    return node;
  }

  std::vector<Symbol> signature() {
    std::vector<Symbol> parameters;
    if (accept("]")) return parameters;
    do {
      if (peek().text == "(" || peek(1).text == ":") fail("nyi");  // a pattern
      if (peek().kind != Token::Kind::name) unexpected();
      parameters.push_back(intern(tokens_[at_++].text));
      if (is_reserved(parameters.back())) fail("assign");
    } while (accept(";"));
    expect("]");
    return parameters;
  }

  Node lambda(const Token& brace) {
    auto compiled = std::make_unique<CompiledLambda>();
    const bool has_signature = accept("[");
    std::vector<Symbol> parameters = has_signature ? signature() : std::vector<Symbol>();
    compiled->body = branch_node(Node::Kind::sequence, items_until("}", identity()));
    compiled->source.assign(brace.text.begin(), tokens_[at_ - 1].text.end());
    compiled->context = context_;
    resolve_locals(*compiled, std::move(parameters), has_signature);
    const int depth = compiled->body.depth;
    return {.value = make_lambda(std::move(compiled)), .depth = depth};
  }

  // Says whether there was just one, with no name of its own.
  bool named_phrases(std::vector<NamedNode>& all, int& depth) {
    bool bare = false;
    while (!at_end()) {
      Node node = expression().node;
      depth = std::max(depth, node.depth);
      bare = all.empty() && !is_plain_assignment(node);
      add_named(all, std::move(node));
      if (!accept(",")) break;
    }
    return bare;
  }

  void limit_and_order(Query& query) {
    stops_ = {};
    do {
      const bool ordering = peek().text == "<" || peek().text == ">";
      if (ordering) query.descending = tokens_[at_++].text == ">";
      auto& nodes = ordering ? query.order : query.limit;
      if (!nodes.empty()) unexpected();
      nodes.push_back(expression().node);
    } while (accept(";"));
    expect("]");
  }

  Node query() {
    const std::string_view word = tokens_[at_++].text;
    if (peek().text == ":") fail("assign");
    auto query = std::make_shared<Query>();
    query->verb = word == "select"   ? Query::Verb::select
                  : word == "exec"   ? Query::Verb::exec
                  : word == "update" ? Query::Verb::update
                                     : Query::Verb::erase;
    const Stops outer = stops_;
    int depth = 0;
    if (word == "select" && accept("[")) limit_and_order(*query);
    query->distinct = word == "select" && accept("distinct");
    stops_ = {.comma = true, .clause = true};
    query->bare_column = named_phrases(query->columns, depth) && word == "exec";
    if (accept("by")) query->bare_group = named_phrases(query->groups, depth) && word == "exec";
    if (query->groups.size() == 1 && query->groups[0].node.kind == Node::Kind::constant)
      fail("nyi");  // by 0b
    if (!accept("from")) fail("from");
    stops_ = {.comma = outer.comma, .clause = outer.clause, .where = true};
    query->table = expression().node;
    stops_ = {.comma = true, .clause = outer.clause};
    if (accept("where")) {
      do {
        query->conditions.push_back(expression().node);
      } while (accept(","));
    }
    stops_ = outer;
    for (const auto* nodes : {&query->conditions, &query->limit, &query->order}) {
      for (const Node& node : *nodes) depth = std::max(depth, node.depth);
    }
    depth = std::max(depth, query->table.depth) + 1;
    if (depth > deepest_tree) fail("stack");
    return {.kind = Node::Kind::query, .query = std::move(query), .depth = depth};
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  Symbol context_;
  size_t at_ = 0;
  Stops stops_;
  std::string_view opener_;  // the innermost open bracket, which an early end is blamed on
};

}  // namespace

Node branch_node(Node::Kind kind, std::vector<Node> children) {
  Node node{.kind = kind, .children = std::move(children)};
  for (const Node& child : node.children) node.depth = std::max(node.depth, child.depth + 1);
  if (node.depth > deepest_tree) fail("stack");
  return node;
}

Node parse(std::string_view source, Symbol context) { return Parser(source, context).run(); }

}  // namespace q
