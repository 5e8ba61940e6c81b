# Bash completion for zou. The options and names come from zou itself.

_zou() {
    local zou=$1 word=$2 option=$3 choices
    # Bash splits --dump=ast into three words.
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    case $option in
    --dump) choices='tokens ast opcodes optimized passes cfg ssa callgraph handlers ir asm' ;;
    --format) choices='text json dot svg' ;;
    -d) choices=$("$zou" -n -r 'echo implode(" ", array_keys(ini_get_all()));') ;;
    --rf) choices=$("$zou" -n -r 'echo implode(" ", get_defined_functions()["internal"]);') ;;
    --rc) choices=$("$zou" -n -r 'echo implode(" ", [...get_declared_classes(), ...get_declared_interfaces()]);') ;;
    --re | --ri) choices=$("$zou" -n -r 'echo implode(" ", get_loaded_extensions());') ;;
    *) [[ $word == -* ]] && choices=$("$zou" -n --help | grep -oP '^  (-D, )?\K-[-\w]+=?|-D\b' | sort -u) ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "${choices//\\/\\\\}" -- "$word")
    [[ ${COMPREPLY[0]} != *= ]] || compopt -o nospace 2>/dev/null
}

complete -o default -F _zou zou
